#pragma once

#include <cstdint>

#include "maitre/hash.h"

namespace maitre::plugins {

// SplitMix64. Unlike the standard distributions, it draws the same in every standard library.
class Random {
 public:
  // Each stream of a seed is a sequence of its own.
  Random(uint64_t seed, uint64_t stream) : state_(sdk::Combine(seed, stream)) {}

  uint32_t Below(uint32_t bound) { return (Next() >> 32) * bound >> 32; }

  // From 0 up to, but not including, 1.
  float Fraction() { return static_cast<int32_t>(Next() >> 40) * 0x1p-24F; }

 private:
  uint64_t Next() { return sdk::Scramble(state_ += 0x9e3779b97f4a7c15); }

  uint64_t state_;
};

}  // namespace maitre::plugins
