#pragma once

#include <cstdint>
#include <vector>

#include "engine/hours/decoder.h"
#include "engine/hours/examples.h"
#include "maitre/state.h"

namespace maitre {

// The decoder's threshold for each false-open budget, as measured on held-out probabilities.
// Restaurants with few reviews need a higher one, so each band of review counts has its own: then a
// budget also holds on the restaurants that lack hours, which mostly have few.
class FalseOpenThresholds {
 public:
  void Fit(const Examples& examples, const Block& held_out, const Decoder& decoder);

  // Never under a half, where errors are fewest.
  float For(float budget, uint32_t review_count) const;

  void Transfer(sdk::State& state) { state(rates_); }

 private:
  std::vector<std::vector<float>> rates_;  // For each band, at each threshold tried.
};

}  // namespace maitre
