// Eigen hands the products of these matrices to BLAS, which rounds a row differently according to
// its position in the batch. That is fine in a component's Fit. Its Apply must give a row the same
// answer in any batch, so it uses the products in products.h.
#pragma once

#include <Eigen/Core>
#include <span>

#include "maitre/abi.h"

namespace maitre::plugins {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline auto RowSpan(auto& matrix, size_t row) {
  return std::span(matrix.row(row).data(), matrix.cols());
}

inline MaitreBlock BlockOf(const Matrix& matrix) {
  return {.rows = static_cast<uint32_t>(matrix.rows()),
          .columns = static_cast<uint32_t>(matrix.cols()),
          .values = matrix.data()};
}

}  // namespace maitre::plugins
