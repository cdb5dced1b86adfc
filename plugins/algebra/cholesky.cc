// Eigen's LLT factorises only the diagonal tiles, because it runs on one thread. On one core,
// giving it the whole matrix trains the default model of hours just as fast. But it takes twice the
// memory, and is a serial quarter of a whole training of one ridge on 5,000 restaurants, so tiles
// gain a fifth on two cores and more on more. docs/performance.md has the measurements.
#include "plugins/algebra/cholesky.h"

#include <Eigen/Cholesky>

#include "plugins/algebra/kernel.h"

namespace maitre::plugins {
namespace {

constexpr size_t kTile = SymmetricMatrix::kTile;
// The columns that one task solves for.
constexpr size_t kStrip = 16;

// Replaces a diagonal tile by the inverse of its own Cholesky factor. False if it has none.
bool InvertFactor(MatrixView tile) {
  auto values =
      Matrix::Map(tile.data, tile.rows, tile.columns, Eigen::OuterStride<>(tile.row_step));
  const Eigen::LLT<Eigen::MatrixXd, Eigen::Upper> factor(values.cast<double>());
  values = factor.matrixL().solve(Eigen::MatrixXd::Identity(tile.rows, tile.rows)).cast<float>();
  return factor.info() == Eigen::Success && values.allFinite();
}

DenseMatrix CopyOf(ConstMatrixView view) {
  DenseMatrix copy(view.rows, view.columns);
  Copy(view, copy.view());
  return copy;
}

// Returns a copy and zeroes the original, so that AddProduct can write its result there.
DenseMatrix Take(MatrixView view) {
  DenseMatrix values = CopyOf(view);
  SetZero(view);
  return values;
}

}  // namespace

std::optional<Cholesky> Cholesky::Of(const sdk::Call& call, SymmetricMatrix matrix) {
  const size_t tiles = matrix.tiles();
  DenseMatrix scratch(matrix.size(), kTile);
  for (size_t panel = 0; panel < tiles; ++panel) {
    // The finished tiles to the left of this panel's diagonal tile, transposed.
    const MatrixView transposed = scratch.view().Columns(0, matrix.SizeOf(panel));
    call.ForEach(panel, [&](size_t done) {
      Copy(matrix.Tile(panel, done).Transposed(), matrix.RowsOfTile(done, transposed));
    });
    bool positive = true;
    call.ForEach(tiles - panel, [&](size_t i) {
      const MatrixView tile = matrix.Tile(panel + i, panel);
      for (size_t done = 0; done < panel; ++done)
        AddProduct(matrix.Tile(panel + i, done), matrix.RowsOfTile(done, transposed), tile, -1);
      if (i == 0) positive = InvertFactor(tile);
    });
    if (!positive) return std::nullopt;
    const DenseMatrix inverse = CopyOf(matrix.Tile(panel, panel).Transposed());
    call.ForEach(tiles - panel - 1, [&](size_t i) {
      const MatrixView tile = matrix.Tile(panel + 1 + i, panel);
      AddProduct(Take(tile).view(), inverse.view(), tile);
    });
  }
  return Cholesky(std::move(matrix));
}

void Cholesky::Solve(const sdk::Call& call, MatrixView columns) const {
  call.ForEach((columns.columns + kStrip - 1) / kStrip, [&](size_t i) {
    const MatrixView strip =
        columns.Columns(i * kStrip, std::min(kStrip, columns.columns - i * kStrip));
    DenseMatrix solved = CopyOf(strip);
    ForwardSubstitute(0, solved.padded());
    BackSubstitute(solved.padded());
    Copy(solved.view(), strip);
  });
}

std::vector<float> Cholesky::InverseDiagonal(const sdk::Call& call) const {
  // Each entry is the squared length of a column of the inverse of L.
  std::vector<float> diagonal(factor_.size());
  call.ForEach(factor_.tiles(), [&](size_t panel) {
    DenseMatrix columns(factor_.size() - panel * kTile, factor_.SizeOf(panel));
    const MatrixView inverse = columns.view();
    for (size_t i = 0; i < inverse.columns; ++i) inverse(i, i) = 1;
    ForwardSubstitute(panel, inverse);
    // The last rows hold the smallest values. Adding them first loses less to rounding.
    for (size_t row = inverse.rows; row-- > 0;) {
      float* square = &diagonal[panel * kTile];
      for (const float value : inverse.Row(row)) *square++ += value * value;
    }
  });
  return diagonal;
}

void Cholesky::ForwardSubstitute(size_t first, MatrixView columns) const {
  const auto rows_of = [&](size_t tile) {
    return columns.Rows((tile - first) * kTile, factor_.SizeOf(tile));
  };
  for (size_t tile = first; tile < factor_.tiles(); ++tile) {
    AddProduct(factor_.Tile(tile, tile), Take(rows_of(tile)).view(), rows_of(tile));
    for (size_t below = tile + 1; below < factor_.tiles(); ++below)
      AddProduct(factor_.Tile(below, tile), rows_of(tile), rows_of(below), -1);
  }
}

void Cholesky::BackSubstitute(MatrixView columns) const {
  for (size_t tile = factor_.tiles(); tile-- > 0;) {
    const MatrixView rows = factor_.RowsOfTile(tile, columns);
    for (size_t below = tile + 1; below < factor_.tiles(); ++below)
      AddProduct(factor_.Tile(below, tile).Transposed(), factor_.RowsOfTile(below, columns), rows,
                 -1);
    AddProduct(factor_.Tile(tile, tile).Transposed(), Take(rows).view(), rows);
  }
}

}  // namespace maitre::plugins
