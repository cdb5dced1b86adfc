#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "maitre/hash.h"

namespace maitre::plugins {

// SplitMix64. Unlike the standard distributions, it draws the same in every standard library.
class Random {
 public:
  // Different streams of one seed give independent sequences.
  Random(uint64_t seed, uint64_t stream) : state_(sdk::Combine(seed, stream)) {}

  uint32_t Below(uint32_t bound) { return (Next() >> 32) * bound >> 32; }

  // One step of a Fisher-Yates shuffle: swaps a random item from `at` on into `at`, and returns it.
  uint32_t DrawInto(std::span<uint32_t> items, size_t at) {
    std::swap(items[at], items[at + Below(items.size() - at)]);
    return items[at];
  }

  // From 0 up to, but not including, 1.
  float Fraction() { return static_cast<int32_t>(Next() >> 40) * 0x1p-24F; }

 private:
  uint64_t Next() { return sdk::Scramble(state_ += 0x9e3779b97f4a7c15); }

  uint64_t state_;
};

}  // namespace maitre::plugins
