#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/hours/decoding/day_decoder.h"
#include "maitre/state.h"

namespace maitre {

// Maps a false-open budget to the decoder's threshold that meets it, as measured on out-of-fold
// probabilities. Restaurants with few reviews need a higher threshold, so each band of review
// counts is measured separately. That keeps the budget on restaurants without listed hours, most of
// which have few reviews.
class FalseOpenThresholds {
 public:
  // The thresholds that are measured. At the last one, no hour is ever called open.
  static constexpr std::array kThresholds = {0.5F,  0.57F, 0.64F, 0.7F,  0.76F, 0.82F,
                                             0.88F, 0.93F, 0.97F, 0.99F, 2.0F};

  // How one restaurant's out-of-fold answer fared at each threshold.
  struct Trial {
    static Trial Of(const DayDecoder& decoder, absl::Span<const float> labels,
                    uint32_t review_count);

    uint32_t review_count = 0;
    int closed_hours = 0;
    std::array<int, kThresholds.size()> called_open = {};  // Of the closed hours.
  };

  void Fit(absl::Span<const Trial> trials);

  // Returns a threshold of at least 0.5, since a lower one would only add errors.
  float For(float budget, uint32_t review_count) const;

  void Transfer(sdk::State& state) { state(rates_); }

 private:
  std::vector<std::vector<float>> rates_;  // The false-open rate of each band at each threshold.
};

}  // namespace maitre
