#include "plugins/algebra/stored_rows.h"

#include <algorithm>

namespace maitre::plugins {
namespace {

// Vector code goes through a whole column in the time that scalar code takes for one row in this
// many.
constexpr size_t kCommonOneIn = 10;

}  // namespace

StoredRows::StoredRows(Blocks blocks) : squares_(blocks.front().rows) {
  const SparseMatrix columns = Transpose(blocks);
  rare_.columns = size();
  for (size_t column = 0; column < columns.rows(); ++column) {
    const sdk::BlockRow holders = columns.Row(column);
    const bool common = holders.size > size() / kCommonOneIn;
    const size_t start = common_.size();
    slots_.push_back(common ? start / size() : kRare);
    if (common) common_.resize(start + size());
    for (size_t i = 0; i < holders.size; ++i) {
      squares_[holders.indices[i]] += holders.values[i] * holders.values[i];
      if (common) {
        common_[start + holders.indices[i]] = holders.values[i];
      } else {
        rare_.Add(holders.indices[i], holders.values[i]);
      }
    }
    rare_.EndRow();
  }
}

float StoredRows::Compare(Blocks blocks, size_t row, std::span<float> products) const {
  std::ranges::fill(products, 0);
  float square = 0;
  sdk::ForEntries(blocks, row, [&](uint32_t column, float value) {
    square += value * value;
    if (slots_[column] != kRare) {
      AddMultiple(value, &common_[slots_[column] * size()], products);
      return;
    }
    const sdk::BlockRow holders = rare_.Row(column);
    for (size_t i = 0; i < holders.size; ++i) {
      products[holders.indices[i]] += value * holders.values[i];
    }
  });
  return square;
}

}  // namespace maitre::plugins
