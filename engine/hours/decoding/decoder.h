#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "engine/hours/decoding/day_hours.h"
#include "engine/pipeline/block.h"
#include "engine/records/week.h"
#include "maitre/state.h"

namespace maitre {

// The hour of the week that is `hour` hours into a working day. Working days run from 05:00 to
// 05:00, so that a late night stays in one piece.
constexpr int WorkingHour(int day, int hour) {
  return (Week::kHoursPerDay * day + 5 + hour) % Week::kHours;
}

// The values of one working day, out of those of the 168 hours.
std::array<float, Week::kHoursPerDay> WorkingDay(absl::Span<const float> week, int day);

// The pattern of one working day in a week of labels: a bit for each open hour. Returns nullopt if
// any of its hours is unknown.
std::optional<uint32_t> PatternOf(absl::Span<const float> labels, int day);

// The pattern that a working day has if every day has these hours.
uint32_t PatternOf(const DayHours& hours);

// Adds up the values of a pattern's open hours, in four look-ups.
class PatternSums {
 public:
  // There is a value for each hour of a working day.
  explicit PatternSums(absl::Span<const float> values);

  float operator()(uint32_t pattern) const {
    return sums_[0][pattern & 63] + sums_[1][pattern >> 6 & 63] + sums_[2][pattern >> 12 & 63] +
           sums_[3][pattern >> 18 & 63];
  }

 private:
  // For each quarter of the day and each subset of its six hours.
  std::array<std::array<float, 64>, 4> sums_;
};

// Turns probabilities into a realistic week of whole hours, by choosing for each working day one of
// the daily patterns that were seen in training. It serves the models that have no DayPosterior.
class Decoder {
 public:
  void Fit(const Block& weeks);

  // Picks the patterns with the lowest expected error, with a small bias towards common ones. A
  // threshold above 0.5 demands more certainty before an hour is called open.
  Week Decode(absl::Span<const float> probabilities, float threshold = 0.5) const;

  void Transfer(sdk::State& state) { state(patterns_); }

 private:
  struct Pattern {
    uint32_t hours;  // A bit for each open hour.
    uint32_t length;
    float bonus;
  };

  std::vector<Pattern> patterns_;
};

}  // namespace maitre
