// Solvers here work with one coefficient per row rather than one per feature, as text has far more
// features than rows. All that they need of the features X is the kernel X * X'.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "maitre/call.h"
#include "plugins/algebra/gram.h"

namespace maitre::plugins {

// The most rows for which a kernel is held in memory. Its lower half then takes 450 MB.
inline constexpr uint32_t kMaxKernelRows = 15000;

// The linear kernel of some blocks: the inner products of their rows. The call and the blocks must
// outlive it.
class Kernel {
 public:
  // `planned_columns` estimates the total number of columns in all later calls of AddTimes. It
  // decides whether computing X * X' once is cheaper than multiplying by X' and by X in each call.
  Kernel(const sdk::Call& call, Blocks blocks, size_t planned_columns);

  Blocks blocks() const { return blocks_; }

  // X * X' as LowerGram gives it, if it has been computed.
  const std::optional<Matrix>& computed() const { return computed_; }

  // out += X * X' * coefficients.
  void AddTimes(const Matrix& coefficients, Matrix& out) const;

  // Some rows of X * X' * coefficients, from the computed kernel. They must be those of one tile.
  Matrix TileTimes(size_t top, size_t count, const Matrix& coefficients) const;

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
  std::optional<Matrix> computed_;
};

}  // namespace maitre::plugins
