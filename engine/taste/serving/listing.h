#pragma once

#include <array>
#include <cstdint>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "engine/records/week.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

inline double Radians(double degrees) { return degrees * std::numbers::pi / 180; }

// A name's words in lower case, in any script, with one space between them.
std::string Folded(absl::string_view name);

// The form in which filters compare cities, categories and the names of attributes, and that in
// which they compare the values of attributes. See LooseName and LooseValue in maitre/names.h.
std::string NameKey(absl::string_view name);
std::string ValueKey(absl::string_view value);

// Opening hours to the minute. Minutes count from Monday 00:00.
class OpeningHours {
 public:
  static constexpr int kMinutesPerDay = 24 * 60;

  // Every interval must have a day and valid clock times.
  explicit OpeningHours(const Intervals& intervals);
  explicit OpeningHours(const v1::Business& business);

  // Returns nothing if the listed hours do not cover that minute.
  std::optional<bool> OpenAt(int minute) const;
  bool complete() const { return unknown_days_.none(); }

 private:
  struct Stretch {
    int opens;
    int minutes;
  };

  std::vector<Stretch> stretches_;
  std::bitset<Week::kDays> unknown_days_;
};

// A restaurant's record, with the fields that filters read parsed in advance.
struct Listing {
  explicit Listing(const v1::Business& record);

  v1::Business business;
  std::string city;                     // As a NameKey.
  std::vector<std::string> categories;  // As NameKeys.
  std::string chain;                    // Its folded name, less spaces and punctuation.
  std::optional<absl::TimeZone> zone;
  OpeningHours hours;
};

// A summary of a listing in 32 bytes. From it, a filter can rule out most restaurants without
// reading their listings.
struct ListingSummary {
  // These two take a NameKey.
  static uint32_t HashOf(absl::string_view city);
  static uint64_t BitOf(absl::string_view category);
  // The point on a sphere of radius 1.
  static std::array<float, 3> PointAt(double latitude, double longitude);

  static ListingSummary Of(const Listing& listing);

  uint64_t categories = 0;
  uint32_t city = 0;
  std::array<float, 3> point = {};
  bool has_point = false;
  bool has_zone = false;
  bool has_all_hours = false;
  bool in_business = false;  // Neither closed for good nor never open.
};

}  // namespace maitre
