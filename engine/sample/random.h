#pragma once

#include <cstdint>
#include <iterator>

#include "maitre/hash.h"

namespace maitre::sample {

// SplitMix64, with distributions that use only exact or correctly rounded arithmetic. Those of
// <random> differ between standard libraries; these give the same draws everywhere.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() { return sdk::Scramble(state_ += 0x9e3779b97f4a7c15); }

  // From 0 to bound - 1.
  int Below(int bound) { return static_cast<int>(Next() % static_cast<uint64_t>(bound)); }

  // From `low` to `high`, both included.
  int Between(int low, int high) { return low + Below(high - low + 1); }

  // In [0, 1).
  double Uniform() { return static_cast<double>(Next() >> 11) * 0x1p-53; }

  bool Chance(double probability) { return Uniform() < probability; }

  // Roughly normal, with mean 0 and variance 1.
  double Normal() {
    double sum = 0;
    for (int i = 0; i < 3; ++i) sum += Uniform();
    return 2 * sum - 3;
  }

  // A rank from 1 to 2^octaves - 1, with a chance roughly in proportion to 1 / rank.
  int Zipf(int octaves) {
    const int first = 1 << Below(octaves);
    return first + Below(first);
  }

  template <typename Range>
  const auto& Pick(const Range& choices) {
    return std::data(choices)[Below(static_cast<int>(std::size(choices)))];
  }

 private:
  uint64_t state_;
};

}  // namespace maitre::sample
