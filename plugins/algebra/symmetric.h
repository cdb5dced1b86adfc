#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "maitre/call.h"
#include "plugins/algebra/dense.h"
#include "plugins/algebra/products.h"

namespace maitre::plugins {

// A symmetric matrix, cut into square tiles. Only the tiles on and below the diagonal are stored,
// which halves the memory. A panel is one column of tiles.
class SymmetricMatrix {
 public:
  static constexpr size_t kTile = 64;

  // The inner products of the rows of some blocks.
  static SymmetricMatrix Gram(const sdk::Call& call, Blocks blocks);

  size_t size() const { return size_; }
  size_t tiles() const { return panels_.size(); }  // The number of tiles along one side.
  size_t SizeOf(size_t tile) const { return std::min(kTile, size_ - tile * kTile); }

  // The rows of another matrix that have the same numbers as a tile's rows.
  template <typename Value>
  BasicMatrixView<Value> RowsOfTile(size_t tile, BasicMatrixView<Value> view) const {
    return view.Rows(tile * kTile, SizeOf(tile));
  }

  // Requires row >= column. A tile on the diagonal holds both of its triangles.
  MatrixView Tile(size_t row, size_t column) { return TileOf(panels_[column].view(), row, column); }
  ConstMatrixView Tile(size_t row, size_t column) const {
    return TileOf(panels_[column].view(), row, column);
  }

  std::vector<float> Diagonal() const;
  std::vector<float> RowMeans(const sdk::Call& call) const;

  // Calls change(row, first column, values) for each row of each stored tile, from many threads.
  template <typename Change>
  void Transform(const sdk::Call& call, const Change& change) {
    call.ForEach(tiles(), [&](size_t panel) {
      const MatrixView rows = panels_[panel].view().Columns(0, SizeOf(panel));
      for (size_t row = 0; row < rows.rows; ++row)
        change(panel * kTile + row, panel * kTile, rows.Row(row));
    });
  }

  // out += this * right.
  void AddTimes(const sdk::Call& call, ConstMatrixView right, MatrixView out) const;
  // out += (one row of tiles) * right. `out` has only the rows of that tile.
  void AddTileTimes(size_t tile, ConstMatrixView right, MatrixView out) const;

 private:
  template <typename Value>
  BasicMatrixView<Value> TileOf(BasicMatrixView<Value> panel, size_t row, size_t column) const {
    return panel.Rows((row - column) * kTile, SizeOf(row)).Columns(0, SizeOf(column));
  }

  size_t size_ = 0;
  std::vector<DenseMatrix> panels_;
};

}  // namespace maitre::plugins
