#pragma once

#include <vector>

#include "absl/types/span.h"
#include "maitre/state.h"

namespace maitre {

// Measures how strongly a restaurant's reviews contradict its listed hours. Unusual hours are
// unlikely under any forecast, so a low likelihood alone means little. The measure is a likelihood
// ratio: how much better the listing fits other restaurants' forecasts than its own.
class Suspicion {
 public:
  // `forecasts` has 168 probabilities for each of one or more restaurants.
  void Fit(absl::Span<const float> forecasts);

  // The log of that ratio. Above 0, the listing looks more like another restaurant's.
  float Of(absl::Span<const float> listed, absl::Span<const float> probabilities) const;

  void Transfer(sdk::State& state) { state(others_); }

 private:
  // The log probabilities of a sample of restaurants, as hours x {closed, open} x restaurants.
  std::vector<float> others_;
};

}  // namespace maitre
