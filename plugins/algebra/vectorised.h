// Types and functions for loops that are vectorised by hand, eight floats at a time.
#pragma once

#include <cstddef>

#include "maitre/vectorised.h"

namespace maitre::plugins {

inline constexpr size_t kLanes = 8;
using Lanes = float __attribute__((vector_size(kLanes * sizeof(float)), aligned(4), may_alias));

// A count rounded up to whole vectors, so that a loop over it has no remainder.
constexpr size_t Padded(size_t count) { return (count + kLanes - 1) / kLanes * kLanes; }

inline Lanes& LanesAt(float* values) { return *reinterpret_cast<Lanes*>(values); }
inline const Lanes& LanesAt(const float* values) { return *reinterpret_cast<const Lanes*>(values); }

inline float SumOf(const Lanes& lanes) {
  Lanes sums = lanes + __builtin_shufflevector(lanes, lanes, 4, 5, 6, 7, 0, 1, 2, 3);
  sums += __builtin_shufflevector(sums, sums, 1, 0, 3, 2, 5, 4, 7, 6);
  return sums[0] + sums[2];
}

}  // namespace maitre::plugins
