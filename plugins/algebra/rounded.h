#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "maitre/call.h"
#include "maitre/state.h"
#include "plugins/algebra/products.h"

namespace maitre::plugins {

// A matrix with a row for each feature, in 16 bits a value: each is off by at most 1 / 256 of
// itself. A request reads thousands of scattered rows, and takes as long as they take to fetch.
class RoundedMatrix {
 public:
  RoundedMatrix() = default;
  explicit RoundedMatrix(ConstGrid exact);

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }

  // out += (one row of some blocks) * this. The blocks have a column for each row here.
  void AddRowProduct(Blocks blocks, size_t row, std::span<float> out) const;
  // The same for all their rows.
  void AddProduct(const sdk::Call& call, Blocks blocks, Grid out) const;

  std::vector<float> Row(size_t row) const;

  void Transfer(sdk::State& state) { state(rows_, columns_, lines_); }

  // A cache line: the top halves of 32 floats, the i-th beside the (i + 16)-th.
  struct alignas(64) Line {
    std::array<uint32_t, 16> pairs;
  };

 private:
  size_t rows_ = 0;
  size_t columns_ = 0;
  std::vector<Line> lines_;  // Each row starts one.
};

}  // namespace maitre::plugins
