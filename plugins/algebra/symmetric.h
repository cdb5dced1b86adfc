#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "maitre/call.h"
#include "plugins/algebra/dense.h"
#include "plugins/algebra/products.h"

namespace maitre::plugins {

// A symmetric matrix in half the memory: square tiles, of which it keeps those on and below the
// diagonal. A panel is one column of them.
class Symmetric {
 public:
  static constexpr size_t kTile = 64;

  // The inner products of the rows of some blocks.
  static Symmetric Gram(const sdk::Call& call, Blocks blocks);

  size_t size() const { return size_; }
  size_t tiles() const { return panels_.size(); }  // Along one side.
  size_t SizeOf(size_t tile) const { return std::min(kTile, size_ - tile * kTile); }

  // The rows of another matrix that lie beside a tile.
  template <typename Value>
  GridOf<Value> Beside(size_t tile, GridOf<Value> grid) const {
    return grid.Rows(tile * kTile, SizeOf(tile));
  }

  // With row >= column. A tile on the diagonal is whole.
  Grid Tile(size_t row, size_t column) { return TileOf(panels_[column].grid(), row, column); }
  ConstGrid Tile(size_t row, size_t column) const {
    return TileOf(panels_[column].grid(), row, column);
  }

  std::vector<float> Diagonal() const;
  std::vector<float> RowMeans(const sdk::Call& call) const;

  // Calls change(row, first column, values) on all that is kept, from many threads.
  template <typename Change>
  void Transform(const sdk::Call& call, const Change& change) {
    call.ForEach(tiles(), [&](size_t panel) {
      const Grid rows = panels_[panel].grid().Columns(0, SizeOf(panel));
      for (size_t row = 0; row < rows.rows; ++row)
        change(panel * kTile + row, panel * kTile, rows.Row(row));
    });
  }

  // out += this * right.
  void AddTimes(const sdk::Call& call, ConstGrid right, Grid out) const;
  // The same for the rows of one tile, which are all that `out` has.
  void AddTileTimes(size_t tile, ConstGrid right, Grid out) const;

 private:
  template <typename Value>
  GridOf<Value> TileOf(GridOf<Value> panel, size_t row, size_t column) const {
    return panel.Rows((row - column) * kTile, SizeOf(row)).Columns(0, SizeOf(column));
  }

  size_t size_ = 0;
  std::vector<DenseMatrix> panels_;
};

}  // namespace maitre::plugins
