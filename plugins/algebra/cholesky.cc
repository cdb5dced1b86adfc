#include "plugins/algebra/cholesky.h"

#include <array>
#include <cmath>

namespace maitre::plugins {
namespace {

constexpr size_t kTile = Symmetric::kTile;
// The columns that one task solves for.
constexpr size_t kStrip = 16;

// Replaces a tile by the inverse of its own Cholesky factor, if it has one. This is Gaussian
// elimination beside an identity matrix.
bool InvertFactor(Grid tile) {
  const size_t size = tile.rows;
  std::vector<std::array<double, 2 * kTile>> rows(size);
  for (size_t i = 0; i < size; ++i) {
    std::ranges::copy(tile.Row(i), rows[i].begin());
    rows[i][size + i] = 1;
  }
  for (size_t i = 0; i < size; ++i) {
    const double pivot = rows[i][i];
    if (!(pivot > 0)) return false;
    for (size_t below = i + 1; below < size; ++below) {
      const double multiple = rows[i][below] / pivot;
      for (size_t at = below; at <= size + i; ++at) rows[below][at] -= multiple * rows[i][at];
    }
    const double scale = 1 / std::sqrt(pivot);
    for (size_t at = 0; at < size; ++at)
      tile(i, at) = static_cast<float>(scale * rows[i][size + at]);
  }
  return true;
}

DenseMatrix CopyOf(ConstGrid grid) {
  DenseMatrix copy(grid.rows, grid.columns);
  Copy(grid, copy.grid());
  return copy;
}

// Gives a grid's values, and leaves zeros for a product to replace them.
DenseMatrix Take(Grid grid) {
  DenseMatrix values = CopyOf(grid);
  SetZero(grid);
  return values;
}

}  // namespace

std::optional<Cholesky> Cholesky::Of(const sdk::Call& call, Symmetric matrix) {
  const size_t tiles = matrix.tiles();
  DenseMatrix scratch(matrix.size(), kTile);
  for (size_t panel = 0; panel < tiles; ++panel) {
    // The finished part of this panel's rows, turned to stand on the right of a product.
    const Grid turned = scratch.grid().Columns(0, matrix.SizeOf(panel));
    call.ForEach(panel, [&](size_t done) {
      Copy(matrix.Tile(panel, done).Transposed(), matrix.Beside(done, turned));
    });
    bool positive = true;
    call.ForEach(tiles - panel, [&](size_t i) {
      const Grid tile = matrix.Tile(panel + i, panel);
      for (size_t done = 0; done < panel; ++done)
        AddProduct(matrix.Tile(panel + i, done), matrix.Beside(done, turned), tile, -1);
      if (i == 0) positive = InvertFactor(tile);
    });
    if (!positive) return std::nullopt;
    const DenseMatrix inverse = CopyOf(matrix.Tile(panel, panel).Transposed());
    call.ForEach(tiles - panel - 1, [&](size_t i) {
      const Grid tile = matrix.Tile(panel + 1 + i, panel);
      AddProduct(Take(tile).grid(), inverse.grid(), tile);
    });
  }
  return Cholesky(std::move(matrix));
}

void Cholesky::Solve(const sdk::Call& call, Grid columns) const {
  call.ForEach((columns.columns + kStrip - 1) / kStrip, [&](size_t i) {
    const Grid strip = columns.Columns(i * kStrip, std::min(kStrip, columns.columns - i * kStrip));
    DenseMatrix solved = CopyOf(strip);
    SolveDown(0, solved.padded());
    SolveUp(solved.padded());
    Copy(solved.grid(), strip);
  });
}

std::vector<float> Cholesky::InverseDiagonal(const sdk::Call& call) const {
  // Each entry is the squared length of a column of the inverse of L.
  std::vector<float> diagonal(factor_.size());
  call.ForEach(factor_.tiles(), [&](size_t panel) {
    DenseMatrix columns(factor_.size() - panel * kTile, factor_.SizeOf(panel));
    const Grid inverse = columns.grid();
    for (size_t i = 0; i < inverse.columns; ++i) inverse(i, i) = 1;
    SolveDown(panel, inverse);
    // From the small end, which rounds less.
    for (size_t row = inverse.rows; row-- > 0;) {
      float* square = &diagonal[panel * kTile];
      for (const float value : inverse.Row(row)) *square++ += value * value;
    }
  });
  return diagonal;
}

void Cholesky::SolveDown(size_t first, Grid columns) const {
  const auto beside = [&](size_t tile) {
    return columns.Rows((tile - first) * kTile, factor_.SizeOf(tile));
  };
  for (size_t tile = first; tile < factor_.tiles(); ++tile) {
    AddProduct(factor_.Tile(tile, tile), Take(beside(tile)).grid(), beside(tile));
    for (size_t below = tile + 1; below < factor_.tiles(); ++below)
      AddProduct(factor_.Tile(below, tile), beside(tile), beside(below), -1);
  }
}

void Cholesky::SolveUp(Grid columns) const {
  for (size_t tile = factor_.tiles(); tile-- > 0;) {
    const Grid rows = factor_.Beside(tile, columns);
    for (size_t below = tile + 1; below < factor_.tiles(); ++below)
      AddProduct(factor_.Tile(below, tile).Transposed(), factor_.Beside(below, columns), rows, -1);
    AddProduct(factor_.Tile(tile, tile).Transposed(), Take(rows).grid(), rows);
  }
}

}  // namespace maitre::plugins
