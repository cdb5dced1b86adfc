#include "plugins/algebra/stored_rows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "plugins/algebra/vectorised.h"

namespace maitre::plugins {
namespace {

// Vector code goes through a whole column in the time that scalar code takes for one row in this
// many.
constexpr size_t kCommonOneIn = 8;

// The common columns that one pass over the products takes in.
constexpr size_t kAtOnce = 8;

template <typename Value>
struct Multiple {
  const Value* column;
  float scale;
};

template <typename Value>
MAITRE_VECTORISED void AddMultiples(const std::array<Multiple<Value>, kAtOnce> multiples,
                                    float* __restrict sums, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    float sum = sums[i];
#pragma GCC unroll 8
    for (const auto& [column, scale] : multiples) sum += scale * column[i];
    sums[i] = sum;
  }
}

template <typename Value>
float UnitFor(float largest) {
  if (std::is_floating_point_v<Value>) return 1;
  return std::max(largest / std::numeric_limits<Value>::max(), std::numeric_limits<float>::min());
}

template <typename Value>
Value Rounded(float units) {
  return static_cast<Value>(std::is_integral_v<Value> ? units + std::copysign(0.5F, units) : units);
}

}  // namespace

template <typename Position, typename Value>
RowsByColumn<Position, Value>::RowsByColumn(Blocks blocks)
    : squares_(blocks.front().rows), columns_(sdk::ColumnsOf(blocks)) {
  for (size_t row = 0; row < size(); ++row) {
    sdk::ForEntries(blocks, row, [&](uint32_t column, float value) {
      ++columns_[column].holders;
      columns_[column].unit = std::max(columns_[column].unit, std::abs(value));
    });
  }
  uint64_t common_size = 0;
  uint64_t rare_size = 0;
  for (Column& column : columns_) {
    const bool common = column.holders > size() / kCommonOneIn;
    uint64_t& used = common ? common_size : rare_size;
    const uint64_t start = std::exchange(used, used + (common ? size() : column.holders));
    column = {start, common ? kCommon : 0, UnitFor<Value>(column.unit)};
  }
  common_.resize(common_size);
  holders_.resize(rare_size);
  for (size_t row = 0; row < size(); ++row) {
    float square = 0;
    sdk::ForEntries(blocks, row, [&](uint32_t number, float exact) {
      auto& [start, holders, unit] = columns_[number];
      const auto value = Rounded<Value>(exact / unit);
      square += (value * unit) * (value * unit);
      if (holders == kCommon) {
        common_[start + row] = value;
      } else {
        holders_[start + holders++] = {static_cast<Position>(row), value};
      }
    });
    squares_[row] = square;
  }
}

template <typename Position, typename Value>
float RowsByColumn<Position, Value>::Compare(Blocks blocks, size_t row,
                                             std::span<float> products) const {
  // Columns are all looked up first, so that their cache misses overlap.
  std::vector<Column> wanted;
  float square = 0;
  sdk::ForEntries(blocks, row, [&](uint32_t column, float value) {
    square += value * value;
    wanted.emplace_back(columns_[column]).unit *= value;
  });
  std::ranges::fill(products, 0);
  std::array<Multiple<Value>, kAtOnce> multiples;
  size_t waiting = 0;
  for (const auto& [start, holders, scale] : wanted) {
    if (holders != kCommon) {
      __builtin_prefetch(holders_.data() + start);
      continue;
    }
    multiples[waiting++] = {&common_[start], scale};
    if ((waiting %= kAtOnce) == 0) AddMultiples(multiples, products.data(), size());
  }
  if (waiting > 0) {
    std::fill(multiples.begin() + waiting, multiples.end(),
              Multiple<Value>{multiples[0].column, 0});
    AddMultiples(multiples, products.data(), size());
  }
  for (const Column column : wanted) {
    if (column.holders == kCommon) continue;
    for (const Holder& holder : std::span(holders_).subspan(column.start, column.holders))
      products[holder.row] += column.unit * holder.value;
  }
  return square;
}

template class RowsByColumn<uint32_t, float>;
template class RowsByColumn<uint16_t, int16_t>;

}  // namespace maitre::plugins
