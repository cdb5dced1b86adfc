#include "plugins/algebra/stored_rows.h"

#include <algorithm>
#include <array>
#include <utility>

#include "plugins/algebra/vectorised.h"

namespace maitre::plugins {
namespace {

// A column is stored densely if more than one row in this many has an entry in it. From there on, a
// vectorised loop over all rows is faster than a scalar loop over the entries.
constexpr size_t kCommonOneIn = 8;

// The number of dense columns that are added in one pass over the products.
constexpr size_t kAtOnce = 8;

struct Multiple {
  const float* column;
  float scale;
};

MAITRE_VECTORISED void AddMultiples(const std::array<Multiple, kAtOnce> multiples,
                                    float* __restrict sums, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    float sum = sums[i];
#pragma GCC unroll 8
    for (const auto& [column, scale] : multiples) sum += scale * column[i];
    sums[i] = sum;
  }
}

}  // namespace

StoredRows::StoredRows(Blocks blocks)
    : squares_(blocks.front().rows), columns_(sdk::ColumnsOf(blocks)) {
  for (size_t row = 0; row < size(); ++row) {
    sdk::ForEntries(blocks, row, [&](uint32_t column, float) { ++columns_[column].count; });
  }
  uint64_t common_size = 0;
  uint64_t rare_size = 0;
  for (Column& column : columns_) {
    const bool common = column.count > size() / kCommonOneIn;
    uint64_t& used = common ? common_size : rare_size;
    const uint64_t start = std::exchange(used, used + (common ? size() : column.count));
    column = {start, common ? kCommon : 0};
  }
  common_.resize(common_size);
  postings_.resize(rare_size);
  for (size_t row = 0; row < size(); ++row) {
    float square = 0;
    sdk::ForEntries(blocks, row, [&](uint32_t number, float value) {
      auto& [start, count] = columns_[number];
      square += value * value;
      if (count == kCommon) {
        common_[start + row] = value;
      } else {
        postings_[start + count++] = {static_cast<uint32_t>(row), value};
      }
    });
    squares_[row] = square;
  }
}

float StoredRows::Compare(Blocks blocks, size_t row, std::span<float> products) const {
  // Columns are all looked up first, so that their cache misses overlap.
  std::vector<std::pair<Column, float>> wanted;
  float square = 0;
  sdk::ForEntries(blocks, row, [&](uint32_t column, float value) {
    square += value * value;
    wanted.emplace_back(columns_[column], value);
  });
  std::ranges::fill(products, 0);
  std::array<Multiple, kAtOnce> multiples;
  size_t waiting = 0;
  for (const auto& [column, value] : wanted) {
    if (column.count != kCommon) {
      __builtin_prefetch(postings_.data() + column.start);
      continue;
    }
    multiples[waiting++] = {&common_[column.start], value};
    if ((waiting %= kAtOnce) == 0) AddMultiples(multiples, products.data(), size());
  }
  if (waiting > 0) {
    std::fill(multiples.begin() + waiting, multiples.end(), Multiple{multiples[0].column, 0});
    AddMultiples(multiples, products.data(), size());
  }
  for (const auto& [column, value] : wanted) {
    if (column.count == kCommon) continue;
    for (const Posting& posting : std::span(postings_).subspan(column.start, column.count))
      products[posting.row] += value * posting.value;
  }
  return square;
}

}  // namespace maitre::plugins
