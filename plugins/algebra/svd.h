#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "maitre/call.h"
#include "plugins/algebra/products.h"

namespace maitre::plugins {

// Directions go through the data a strip at a time, so that they stay in the cache.
struct alignas(64) Strip {
  static constexpr ptrdiff_t kWidth = 32;

  float values[kWidth];
};

// A matrix of features x directions: the first strip of each feature, then the second, and so on.
using Strips = std::vector<Strip>;

// The top right singular vectors of the call's blocks, as features x count. Those that the data
// cannot fill are zero. Subspace iteration takes all of them through the data together.
std::vector<float> TopDirections(const sdk::Call& call, int count, int iterations);

// Of a matrix with `count` values in each row.
Strips InStrips(std::span<const float> directions, size_t count);

// out = blocks * directions, where `out` has `count` values in each row. A row's result is the same
// in any batch.
void Project(const sdk::Call& call, Blocks blocks, const Strips& directions, size_t count,
             float* out);

}  // namespace maitre::plugins
