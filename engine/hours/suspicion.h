#pragma once

#include <vector>

#include "absl/types/span.h"
#include "maitre/state.h"

namespace maitre {

// How strongly a restaurant's reviews speak against its listed hours. Odd hours are unlikely under
// any forecast, so the test is whether they fit other restaurants' forecasts better than its own.
class Suspicion {
 public:
  // `forecasts` has 168 probabilities for each of one or more restaurants.
  void Fit(absl::Span<const float> forecasts);

  // The log of the odds that the listing is some other restaurant's, from even odds.
  float Of(absl::Span<const float> listed, absl::Span<const float> probabilities) const;

  void Transfer(sdk::State& state) { state(others_); }

 private:
  // For each hour, closed and then open: its log chance at each other restaurant.
  std::vector<float> others_;
};

}  // namespace maitre
