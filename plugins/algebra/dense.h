// Dense matrices of floats, and their product.
//
// The product does not use BLAS, which rounds a row differently according to its position in the
// batch. A component must give the same answer for a row in any batch. BLAS also copies both
// matrices first, which takes a fifth of the time when they are 64 columns wide.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace maitre::plugins {

// A view of a matrix whose memory belongs to something else.
template <typename Value>
struct BasicMatrixView {
  Value* data;
  size_t rows;
  size_t columns;
  size_t row_step = columns;
  size_t column_step = 1;

  Value& operator()(size_t row, size_t column) const {
    return data[row * row_step + column * column_step];
  }
  // Must not be called on a transposed view.
  std::span<Value> Row(size_t row) const { return {data + row * row_step, columns}; }

  BasicMatrixView Rows(size_t top, size_t count) const {
    return {data + top * row_step, count, columns, row_step, column_step};
  }
  BasicMatrixView Columns(size_t left, size_t count) const {
    return {data + left * column_step, rows, count, row_step, column_step};
  }
  BasicMatrixView Transposed() const { return {data, columns, rows, column_step, row_step}; }

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator BasicMatrixView<const Value>() const {
    return {data, rows, columns, row_step, column_step};
  }
};
using MatrixView = BasicMatrixView<float>;
using ConstMatrixView = BasicMatrixView<const float>;

// A matrix that owns its memory and starts as zeros. Each row is padded to whole cache lines.
class DenseMatrix {
 public:
  DenseMatrix() = default;
  DenseMatrix(size_t rows, size_t columns)
      : rows_(rows),
        columns_(columns),
        step_((columns + kLine - 1) / kLine * kLine),
        lines_(rows * step_ / kLine) {}

  MatrixView view() { return {reinterpret_cast<float*>(lines_.data()), rows_, columns_, step_}; }
  ConstMatrixView view() const {
    return {reinterpret_cast<const float*>(lines_.data()), rows_, columns_, step_};
  }

  // A view that includes the padding as extra columns, so that a vectorised loop along a row has no
  // remainder.
  MatrixView padded() { return view().Columns(0, step_); }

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

// In the functions below, only the first argument may be a transposed view.

// out += scale * left * right, on the calling thread. A row's result does not depend on the other
// rows.
void AddProduct(ConstMatrixView left, ConstMatrixView right, MatrixView out, float scale = 1);

// The versions of AddProduct that this CPU can run, from the narrowest vectors. It uses the last.
using DenseProduct = void (*)(ConstMatrixView left, ConstMatrixView right, MatrixView out,
                              float scale);
std::vector<DenseProduct> SupportedProducts();

void Copy(ConstMatrixView from, MatrixView to);

void SetZero(MatrixView view);

}  // namespace maitre::plugins
