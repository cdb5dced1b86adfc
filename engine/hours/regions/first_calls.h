// Which restaurants to call first in a region that a model does not know yet.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/pipeline/block.h"

namespace maitre {

// Chooses up to `count` rows of `unlisted`, the most useful first. Both blocks hold a model's 168
// probabilities for restaurants in the region; `listed` is for those whose hours are known already.
//
// Each choice is the one that most reduces the variance of the region's correction over the
// unlisted restaurants. That favours a restaurant whose forecast is like many others' and unlike
// those chosen so far. It also favours a confident forecast, whose error says more about the region
// and less about the restaurant.
std::vector<uint32_t> ChooseFirstCalls(const Block& unlisted, const Block& listed, size_t count);

}  // namespace maitre
