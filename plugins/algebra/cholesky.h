#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "maitre/call.h"
#include "plugins/algebra/symmetric.h"

namespace maitre::plugins {

// A matrix as L * L', with L lower triangular. All but a thousandth of the work is products of
// tiles, which run on the host's threads.
class Cholesky {
 public:
  // Works in the matrix's own memory. None unless it is positive definite.
  static std::optional<Cholesky> Of(const sdk::Call& call, Symmetric matrix);

  // Multiplies `columns` by the inverse of the matrix, in place.
  void Solve(const sdk::Call& call, Grid columns) const;

  // The diagonal of the inverse of the matrix.
  std::vector<float> InverseDiagonal(const sdk::Call& call) const;

  // Each multiplies in place, on the calling thread: by the inverse of L, or of L'. SolveDown is
  // given the rows from tile `first` on, and takes those above to be zero.
  void SolveDown(size_t first, Grid columns) const;
  void SolveUp(Grid columns) const;

 private:
  explicit Cholesky(Symmetric factor) : factor_(std::move(factor)) {}

  Symmetric factor_;  // The tiles of L, with each one on the diagonal inverted.
};

}  // namespace maitre::plugins
