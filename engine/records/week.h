// Opening hours: to the minute as they are listed, and by the hour as they are learned.
#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

using Intervals = google::protobuf::RepeatedPtrField<v1::Interval>;

// Minutes after midnight of "8:30", "08:30" or Yelp's "8:0". "24:00" is midnight, so 0.
std::optional<int> ParseClock(absl::string_view text);

// "HH:MM", for minutes after any midnight.
std::string FormatClock(int minutes);

// The hours of one week in which a restaurant is open, from Monday 00:00.
// An hour counts as open when the restaurant is open at half past.
class Week {
 public:
  static constexpr int kDays = 7;
  static constexpr int kHoursPerDay = 24;
  static constexpr int kHours = kDays * kHoursPerDay;

  // Intervals that end after midnight spill into the next day; Sunday wraps to Monday.
  // Every interval must have a day and valid clock times.
  static Week FromIntervals(const Intervals& intervals);

  // The fewest intervals that give this week back, in order from Monday. A stretch of more than 24
  // hours is cut at each midnight.
  Intervals ToIntervals() const;

  bool open(int hour) const { return open_[hour]; }
  void set_open(int hour, bool open = true) { open_[hour] = open; }

  bool operator==(const Week&) const = default;

 private:
  std::bitset<kHours> open_;
};

}  // namespace maitre
