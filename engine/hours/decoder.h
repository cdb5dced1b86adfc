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

// A bit for each open hour of a working day, from a week of labels. None if an hour is unknown.
std::optional<uint32_t> PatternOf(absl::Span<const float> labels, int day);

// Turns probabilities into a week that a restaurant could really have: each working day becomes one
// that was seen in training.
class Decoder {
 public:
  // For each day, the best pattern of each length. A threshold only decides among these.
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

  // Picks the days with the least expected error, leaning towards common ones. A threshold above a
  // half asks for more certainty before an hour is called open.
  Week Decode(absl::Span<const float> probabilities, float threshold = 0.5) const {
    return ShortlistFor(probabilities).At(threshold);
  }
  Shortlist ShortlistFor(absl::Span<const float> probabilities) const;

  void Transfer(sdk::State& state) { state(patterns_); }

 private:
  struct Pattern {
    uint32_t hours;  // A bit for each.
    uint32_t length;
    float bonus;
  };

  std::vector<Pattern> patterns_;
};

}  // namespace maitre
