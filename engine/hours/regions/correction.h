#pragma once

#include <array>
#include <cstddef>

#include "absl/types/span.h"
#include "engine/pipeline/block.h"
#include "maitre/state.h"

namespace maitre {

// Turns the general model's probabilities into those of one region, in four steps:
//
// 1. Each hour takes some of the probability of the hours near it, which moves the day earlier or
//    later.
// 2. A kernel ridge adds the errors that are left at listed restaurants with similar forecasts.
// 3. If the region has a model of its own, that is blended in.
// 4. The result is sharpened or softened, so that it is calibrated again.
//
// Each step is shrunk, so a few listings change little.
class Correction {
 public:
  // Each block has 168 values for each of the region's listed restaurants. `general` and `own` are
  // the two models' out-of-fold probabilities, and `own` is null if there is no such model.
  // Returns each restaurant's corrected probabilities, with its own listing left out of steps 1
  // and 2.
  Block Fit(const Block& general, const Block* own, const Block& weeks);

  // Corrects the general model's probabilities. `own` is empty just if it was null in Fit.
  void Apply(absl::Span<float> probabilities, absl::Span<const float> own) const;

  void Transfer(sdk::State& state) { state(shifts_, forecasts_, weights_, own_share_, sharpness_); }

 private:
  // Steps 1 and 2, which return held-out probabilities as Fit does.
  Block FitShifts(const Block& general, const Block& weeks);
  Block FitRidge(const Block& general, const Block& shifted, const Block& weeks);

  void ShiftAndAdd(absl::Span<float> probabilities) const;
  void Blend(absl::Span<float> probabilities, absl::Span<const float> own) const;
  void Sharpen(absl::Span<float> probabilities) const;

  std::array<float, 6> shifts_ = {};  // The weights of the three hours on each side.
  Block forecasts_;                   // The general model's, for the restaurants in the ridge.
  Block weights_;                     // The ridge's dual weights, for the same restaurants.
  float own_share_ = 0;
  float sharpness_ = 1;  // A factor on the log odds.
};

}  // namespace maitre
