// Dense products, cut into tiles whose sums stay in registers.
//
// BLAS rounds a row by its place in the batch, which a component may not, and it copies both sides
// first, which at a width of 64 costs a fifth of the time.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace maitre::plugins {

// A matrix that something else owns.
template <typename Value>
struct GridOf {
  Value* data;
  size_t rows;
  size_t columns;
  size_t row_step = columns;
  size_t column_step = 1;

  Value& operator()(size_t row, size_t column) const {
    return data[row * row_step + column * column_step];
  }
  // Of a grid that is not transposed.
  std::span<Value> Row(size_t row) const { return {data + row * row_step, columns}; }

  GridOf Rows(size_t top, size_t count) const {
    return {data + top * row_step, count, columns, row_step, column_step};
  }
  GridOf Columns(size_t left, size_t count) const {
    return {data + left * column_step, rows, count, row_step, column_step};
  }
  GridOf Transposed() const { return {data, columns, rows, column_step, row_step}; }

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator GridOf<const Value>() const { return {data, rows, columns, row_step, column_step}; }
};
using Grid = GridOf<float>;
using ConstGrid = GridOf<const float>;

// A matrix that starts as zeros. Each row starts a cache line, and is padded to the end of one.
class DenseMatrix {
 public:
  DenseMatrix() = default;
  DenseMatrix(size_t rows, size_t columns)
      : rows_(rows),
        columns_(columns),
        step_((columns + kLine - 1) / kLine * kLine),
        lines_(rows * step_ / kLine) {}

  Grid grid() { return {reinterpret_cast<float*>(lines_.data()), rows_, columns_, step_}; }
  ConstGrid grid() const {
    return {reinterpret_cast<const float*>(lines_.data()), rows_, columns_, step_};
  }

  // With the padding as further columns, so that a loop along a row has no remainder.
  Grid padded() { return grid().Columns(0, step_); }

 private:
  static constexpr size_t kLine = 16;
  struct alignas(kLine * sizeof(float)) Line {
    std::array<float, kLine> values;
  };

  size_t rows_ = 0;
  size_t columns_ = 0;
  size_t step_ = 0;
  std::vector<Line> lines_;
};

// In these, only the first grid may be transposed.

// out += scale * left * right, on the calling thread. Each row is the same in any batch.
void AddProduct(ConstGrid left, ConstGrid right, Grid out, float scale = 1);

void Copy(ConstGrid from, Grid to);

void SetZero(Grid grid);

}  // namespace maitre::plugins
