// Opening hours to the minute, one day at a time.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>

#include "absl/types/span.h"
#include "engine/records/week.h"

namespace maitre {

inline constexpr int kMinutesPerDay = 24 * 60;

// The two times by which a day is judged: its first opening and its last closing.
enum DayEnd { kOpening, kClosing };

// The hours that start on one day. Times are minutes after that day's midnight, so a closing at 2am
// is 26 * 60, and a day that is open throughout runs from 0 to 24 * 60. The default is a closed
// day.
class DayHours {
 public:
  struct Shift {
    int16_t opens = 0;
    int16_t closes = 0;  // Later than `opens`.

    auto operator<=>(const Shift&) const = default;
  };

  static constexpr size_t kMaxShifts = 3;

  DayHours() = default;

  // The shifts may come in any order. Those that touch are joined, and so are the closest ones if
  // there are more than kMaxShifts.
  explicit DayHours(absl::Span<const Shift> shifts);

  // The intervals that open on a day, from 0 for Monday. They must have valid clock times.
  static DayHours Of(const Intervals& intervals, int day);

  bool closed() const { return count_ == 0; }
  absl::Span<const Shift> shifts() const { return {shifts_.data(), count_}; }

  // The first opening and the last closing. Both are 0 on a closed day.
  int opens() const { return shifts_.front().opens; }
  int closes() const { return closed() ? 0 : shifts().back().closes; }

  int time(DayEnd end) const { return end == kOpening ? opens() : closes(); }

  bool OpenAt(int minute) const;

  // The same hours, less any after this minute.
  DayHours EndingBy(int minute) const;

  // The same hours with a break in the shift that spans it, if one does.
  DayHours WithBreak(int first, int end) const;

  // Whether both days are closed, or both are open and their first openings and their last closings
  // each differ by at most `minutes`.
  bool Within(int minutes, const DayHours& other) const;

  // Adds an interval for each shift, on a day from 0 for Monday.
  void AppendTo(Intervals& intervals, int day) const;

  auto operator<=>(const DayHours&) const = default;

 private:
  uint16_t count_ = 0;
  std::array<Shift, kMaxShifts> shifts_ = {};
};

// From Monday.
using SevenDays = std::array<DayHours, Week::kDays>;

// The hours of the week in which these days are open.
Week WeekOf(const SevenDays& days);

// Seven days from Monday. A day whose hours are unknown is nullopt.
using WeekHours = std::array<std::optional<DayHours>, Week::kDays>;

// Whether any day is known to be open.
bool AnyOpen(const WeekHours& days);

// If these days never close, makes each run from midnight to midnight.
void NormaliseAlwaysOpen(SevenDays& days);

// A business's listed hours. If it never closes, each day runs from midnight, however it is listed.
WeekHours ListedDays(const v1::Business& business);

}  // namespace maitre
