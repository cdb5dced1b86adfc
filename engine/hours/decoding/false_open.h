#pragma once

#include <cstdint>
#include <vector>

#include "engine/hours/decoding/decoder.h"
#include "engine/hours/examples.h"
#include "maitre/state.h"

namespace maitre {

// Maps a false-open budget to the decoder's threshold that meets it, as measured on out-of-fold
// probabilities. Restaurants with few reviews need a higher threshold, so each band of review
// counts is measured separately. That keeps the budget on restaurants without listed hours, most of
// which have few reviews.
class FalseOpenThresholds {
 public:
  void Fit(const Examples& examples, const Block& held_out, const Decoder& decoder);

  // Returns a threshold of at least 0.5, since a lower one would only add errors.
  float For(float budget, uint32_t review_count) const;

  void Transfer(sdk::State& state) { state(rates_); }

 private:
  std::vector<std::vector<float>> rates_;  // The false-open rate of each band at each threshold.
};

}  // namespace maitre
