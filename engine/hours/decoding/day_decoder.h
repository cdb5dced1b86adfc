#pragma once

#include <array>
#include <cmath>

#include "absl/types/span.h"
#include "engine/hours/decoding/day_chances.h"

namespace maitre {

// Chooses each day's hours to the minute. It takes the candidate with the fewest expected wrong
// hours, with a bonus for its chance of being exactly right.
class DayDecoder {
 public:
  DayDecoder(const DayChances& chances, absl::Span<const float> probabilities);

  // A threshold above 0.5 demands more certainty before an hour is called open, and one above 1
  // closes every day. This is cheap, so many thresholds can be tried.
  SevenDays At(float threshold = 0.5) const;

 private:
  struct Choice {
    DayHours hours;
    float gain = -INFINITY;
  };

  // For each day, the best candidate with each number of open hours.
  std::array<std::array<Choice, Week::kHoursPerDay + 1>, Week::kDays> best_;
};

}  // namespace maitre
