#include "plugins/algebra/stored_rows.h"

#include <algorithm>
#include <array>
#include <utility>

#include "plugins/algebra/vectorised.h"

namespace maitre::plugins {
namespace {

// Vector code goes through a whole column in the time that scalar code takes for one row in this
// many.
constexpr size_t kCommonOneIn = 8;

// The common columns that one pass over the products takes in.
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
    sdk::ForEntries(blocks, row, [&](uint32_t column, float) { ++columns_[column].holders; });
  }
  uint64_t common_size = 0;
  uint64_t rare_size = 0;
  for (Column& column : columns_) {
    const bool common = column.holders > size() / kCommonOneIn;
    uint64_t& used = common ? common_size : rare_size;
    const uint64_t start = std::exchange(used, used + (common ? size() : column.holders));
    column = {start, common ? kCommon : 0};
  }
  common_.resize(common_size);
  holders_.resize(rare_size);
  for (size_t row = 0; row < size(); ++row) {
    float square = 0;
    sdk::ForEntries(blocks, row, [&](uint32_t number, float value) {
      auto& [start, holders] = columns_[number];
      square += value * value;
      if (holders == kCommon) {
        common_[start + row] = value;
      } else {
        holders_[start + holders++] = {static_cast<uint32_t>(row), value};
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
    if (column.holders != kCommon) {
      __builtin_prefetch(holders_.data() + column.start);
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
    if (column.holders == kCommon) continue;
    for (const Holder& holder : std::span(holders_).subspan(column.start, column.holders))
      products[holder.row] += value * holder.value;
  }
  return square;
}

}  // namespace maitre::plugins
