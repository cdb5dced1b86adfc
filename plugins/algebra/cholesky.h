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
  // Factorises in the matrix's own memory. Returns nullopt unless it is positive definite.
  static std::optional<Cholesky> Of(const sdk::Call& call, SymmetricMatrix matrix);

  // Multiplies `columns` by the inverse of the matrix, in place.
  void Solve(const sdk::Call& call, MatrixView columns) const;

  // The diagonal of the inverse of the matrix.
  std::vector<float> InverseDiagonal(const sdk::Call& call) const;

  // These multiply in place by the inverse of L and of L', on the calling thread. ForwardSubstitute
  // takes only the rows from tile `first` on, and treats the rows above as zero.
  void ForwardSubstitute(size_t first, MatrixView columns) const;
  void BackSubstitute(MatrixView columns) const;

 private:
  explicit Cholesky(SymmetricMatrix factor) : factor_(std::move(factor)) {}

  SymmetricMatrix factor_;  // The tiles of L, with each one on the diagonal inverted.
};

}  // namespace maitre::plugins
