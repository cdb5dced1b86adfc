#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "engine/pipeline/block.h"
#include "engine/records/week.h"
#include "maitre/state.h"

namespace maitre {

// The hour of the week that is `hour` hours into a working day. Working days run from 05:00 to
// 05:00, so that a late night stays in one piece.
constexpr int WorkingHour(int day, int hour) {
  return (Week::kHoursPerDay * day + 5 + hour) % Week::kHours;
}

// The pattern of one working day in a week of labels: a bit for each open hour. Returns nullopt if
// any of its hours is unknown.
std::optional<uint32_t> PatternOf(absl::Span<const float> labels, int day);

// Turns probabilities into a realistic week, by choosing for each working day one of the daily
// patterns that were seen in training.
class Decoder {
 public:
  // For each day, the best pattern of each length. The best pattern at any threshold is among
  // these, so many thresholds can be tried cheaply.
  class Shortlist {
   public:
    Week At(float threshold) const;

   private:
    friend class Decoder;

    struct Choice {
      uint32_t hours = 0;
      float gain = -INFINITY;
    };

    std::array<std::array<Choice, Week::kHoursPerDay + 1>, Week::kDays> days_;
  };

  void Fit(const Block& weeks);

  // Picks the patterns with the lowest expected error, with a small bias towards common ones. A
  // threshold above 0.5 demands more certainty before an hour is called open.
  Week Decode(absl::Span<const float> probabilities, float threshold = 0.5) const {
    return ShortlistFor(probabilities).At(threshold);
  }
  Shortlist ShortlistFor(absl::Span<const float> probabilities) const;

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
