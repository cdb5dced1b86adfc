#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "maitre/state.h"
#include "plugins/algebra/products.h"

namespace maitre::plugins {

// Training rows, kept by column so that a new row is quickly compared with all of them.
template <typename Position, typename Value>
class RowsByColumn {
 public:
  RowsByColumn() = default;
  explicit RowsByColumn(Blocks blocks);

  size_t size() const { return squares_.size(); }

  // The squared length of each stored row.
  std::span<const float> squares() const { return squares_; }

  // Writes the inner product of one row of `blocks` with each stored row, and gives that row's
  // squared length.
  float Compare(Blocks blocks, size_t row, std::span<float> products) const;

  void Transfer(sdk::State& state) { state(squares_, columns_, common_, holders_); }

 private:
  static constexpr uint32_t kCommon = UINT32_MAX;

  struct Column {
    uint64_t start;    // In holders_, or else in common_.
    uint32_t holders;  // Their number, or kCommon.
    float unit;        // What a stored value of 1 stands for.
  };
  struct Holder {
    Position row;
    Value value;
  };

  std::vector<float> squares_;
  std::vector<Column> columns_;
  std::vector<Value> common_;  // Columns that many rows hold, in full.
  std::vector<Holder> holders_;
};

using StoredRows = RowsByColumn<uint32_t, float>;

// Up to 65,536 rows in half the memory, which is also half the time to compare. A value is off by
// at most 1 / 65,534 of the largest in its column.
using RoundedRows = RowsByColumn<uint16_t, int16_t>;

}  // namespace maitre::plugins
