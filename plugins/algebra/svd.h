#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "maitre/call.h"
#include "plugins/algebra/products.h"

namespace maitre::plugins {

// The values of 32 singular vectors for one feature. The data is multiplied by one strip of vectors
// at a time, so that the vectors stay in the cache.
struct alignas(64) Strip {
  static constexpr ptrdiff_t kWidth = 32;

  float values[kWidth];
};

// A matrix of features x directions: the first strip of each feature, then the second, and so on.
using Strips = std::vector<Strip>;

// The top right singular vectors of the call's blocks, as features x count. Those that the data
// cannot fill are zero. Subspace iteration takes all of them through the data together.
std::vector<float> TopDirections(const sdk::Call& call, int count, int iterations);

// Rearranges a row-major matrix of features x `count` into strips.
Strips InStrips(std::span<const float> directions, size_t count);

// out = blocks * directions, where `out` has `count` values in each row. A row's result is the same
// in any batch.
void Project(const sdk::Call& call, Blocks blocks, const Strips& directions, size_t count,
             float* out);

}  // namespace maitre::plugins
