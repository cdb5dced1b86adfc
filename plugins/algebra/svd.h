#pragma once

#include <vector>

#include "maitre/call.h"

namespace maitre::plugins {

// The top right singular vectors of the call's blocks, as features x count. Those that the data
// cannot fill are zero. Subspace iteration takes all of them through the data together.
std::vector<float> TopDirections(const sdk::Call& call, int count, int iterations);

}  // namespace maitre::plugins
