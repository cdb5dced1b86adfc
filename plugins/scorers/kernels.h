// Vector code for the loops that cross the whole catalogue in each request. A restaurant's result
// does not depend on those computed along with it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "maitre/call.h"

namespace maitre::plugins {

// Turns each value into log(1 + scale * value), to within a millionth. The sum counts as no less
// than 1e-7.
void TakeLogs(std::span<float> values, float scale = 1);

// Dense rows at one byte a value, so that a catalogue of them stays in the processor's cache. A dot
// product is off by about 0.002 times the lengths of its two sides.
class CoarseRows {
 public:
  CoarseRows() = default;
  explicit CoarseRows(const MaitreBlock& block);

  // Writes each candidate's dot product with `direction`. `block` starts with the rows that this
  // was made from, and may have more.
  void Project(const sdk::Call& call, const MaitreBlock& block, const float* direction,
               float* out) const;

  template <typename State>
  void Transfer(State& state) {
    state(rows_, tiles_, steps_);
  }

 private:
  uint32_t rows_ = 0;
  std::vector<int8_t> tiles_;  // Runs of rows, each run column by column. The last is padded.
  std::vector<float> steps_;   // What one unit is worth in each row.
};

}  // namespace maitre::plugins
