#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "maitre/state.h"
#include "plugins/algebra/products.h"

namespace maitre::plugins {

// Training rows as an inverted index, which quickly gives a new row's inner product with each of
// them.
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

  void Transfer(sdk::State& state) { state(squares_, columns_, common_, postings_); }

 private:
  static constexpr uint64_t kCommon = UINT64_MAX;

  struct Column {
    uint64_t start;  // A position in common_ if the column is dense, and otherwise in postings_.
    uint64_t count;  // The number of its postings, or kCommon if the column is dense.
  };
  struct Posting {
    uint32_t row;
    float value;
  };

  std::vector<float> squares_;
  std::vector<Column> columns_;
  std::vector<float> common_;  // The dense columns, with a value for every row.
  std::vector<Posting> postings_;
};

}  // namespace maitre::plugins
