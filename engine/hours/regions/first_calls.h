// Which restaurants to call first in a region that a model does not know yet.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/types/span.h"

namespace maitre {

// A restaurant in the region.
struct Callable {
  std::vector<float> probabilities;  // A model's, for the 168 hours.
  std::string name;
};

// Chooses up to `count` positions in `unlisted`, the most useful first. `listed` are those whose
// hours are known already.
//
// Each choice is the one that most reduces the variance of the region's correction over the
// unlisted restaurants. That favours a restaurant whose forecast is like many others' and unlike
// those chosen so far. It also favours a confident forecast, whose error says more about the region
// and less about the restaurant. One branch of a chain speaks for the others.
std::vector<uint32_t> ChooseFirstCalls(absl::Span<const Callable> unlisted,
                                       absl::Span<const Callable> listed, size_t count);

}  // namespace maitre
