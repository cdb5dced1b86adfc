// Solvers here work with one coefficient per row rather than one per feature, as text has far more
// features than rows. All that they need of the features X is the kernel X * X'.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <optional>
#include <vector>

#include "maitre/call.h"
#include "plugins/algebra/products.h"
#include "plugins/algebra/symmetric.h"

namespace maitre::plugins {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline Grid GridIn(Matrix& matrix) {
  return {matrix.data(), static_cast<size_t>(matrix.rows()), static_cast<size_t>(matrix.cols())};
}
inline ConstGrid GridIn(const Matrix& matrix) { return GridIn(const_cast<Matrix&>(matrix)); }

// The most rows for which a kernel is held in memory: 450 MB.
inline constexpr uint32_t kMaxKernelRows = 15000;

// The inner products of the rows of some blocks. It borrows the call and the blocks.
class Kernel {
 public:
  // `planned_columns` is roughly how many columns AddTimes will be given in all. It decides whether
  // forming the kernel once is cheaper than going through the features each time.
  Kernel(const sdk::Call& call, Blocks blocks, size_t planned_columns);

  Blocks blocks() const { return blocks_; }

  // X * X', if it was worth forming.
  const std::optional<Symmetric>& formed() const { return formed_; }

  // out += X * X' * coefficients.
  void AddTimes(const Matrix& coefficients, Matrix& out) const;

  // X' * coefficients: a row of weights for each feature.
  Matrix Weights(const Matrix& coefficients) const;

  // The mean of each feature.
  Eigen::RowVectorXf Means() const;

  // The mean of each row of X * X'.
  std::vector<float> RowMeans() const;

 private:
  const sdk::Call& call_;
  Blocks blocks_;
  SparseMatrix transposed_;
  std::optional<Symmetric> formed_;
};

}  // namespace maitre::plugins
