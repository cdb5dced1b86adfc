#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "maitre/state.h"
#include "plugins/algebra/products.h"

namespace maitre::plugins {

// Training rows, kept by column so that a new row is quickly compared with all of them.
class StoredRows {
 public:
  StoredRows() = default;
  explicit StoredRows(Blocks blocks);

  size_t size() const { return squares_.size(); }

  // The squared length of each stored row.
  std::span<const float> squares() const { return squares_; }

  // Writes the inner product of one row of `blocks` with each stored row, and gives that row's
  // squared length.
  float Compare(Blocks blocks, size_t row, std::span<float> products) const;

  void Transfer(sdk::State& state) { state(squares_, columns_, common_, holders_); }

 private:
  static constexpr uint64_t kCommon = UINT64_MAX;

  struct Column {
    uint64_t start;    // In holders_, or else in common_.
    uint64_t holders;  // Their number, or kCommon.
  };
  struct Holder {
    uint32_t row;
    float value;
  };

  std::vector<float> squares_;
  std::vector<Column> columns_;
  std::vector<float> common_;  // Columns that many rows hold, in full.
  std::vector<Holder> holders_;
};

}  // namespace maitre::plugins
