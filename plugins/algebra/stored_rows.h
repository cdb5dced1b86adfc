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

  void Transfer(sdk::State& state) { state(squares_, slots_, common_, rare_); }

 private:
  static constexpr uint32_t kRare = UINT32_MAX;

  std::vector<float> squares_;
  std::vector<uint32_t> slots_;  // For each column: its row of common_, or kRare.
  std::vector<float> common_;    // Columns that many rows hold, in full.
  SparseMatrix rare_;            // A row for each column; empty for a common one.
};

}  // namespace maitre::plugins
