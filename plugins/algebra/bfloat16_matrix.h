#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "maitre/call.h"
#include "maitre/state.h"
#include "plugins/algebra/products.h"

namespace maitre::plugins {

// A matrix of weights with a row for each feature, stored as bfloat16: the top 16 bits of each
// float. That changes a value by at most 1 / 256 of itself. A request reads thousands of scattered
// rows, so halving their size nearly halves its time.
class Bfloat16Matrix {
 public:
  Bfloat16Matrix() = default;
  // Rounds a row-major matrix.
  Bfloat16Matrix(const float* exact, size_t rows, size_t columns);

  size_t rows() const { return rows_; }

  // out += (one row of the blocks) * this. The blocks must have a column for each row of this
  // matrix.
  void AddRowProduct(Blocks blocks, size_t row, std::span<float> out) const;
  // out += blocks * this.
  void AddProduct(const sdk::Call& call, Blocks blocks, float* out) const;

  std::vector<float> Row(size_t row) const;

  void Transfer(sdk::State& state) { state(rows_, columns_, lines_); }

  // One cache line, holding 32 values. pairs[i] has value i in its low half, and value i + 16 in
  // its high half.
  struct alignas(64) Line {
    std::array<uint32_t, 16> pairs;
  };

 private:
  size_t rows_ = 0;
  size_t columns_ = 0;
  std::vector<Line> lines_;  // Each row starts on a new line.
};

}  // namespace maitre::plugins
