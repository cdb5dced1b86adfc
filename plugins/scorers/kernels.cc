#include "plugins/scorers/kernels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "plugins/algebra/products.h"
#include "plugins/algebra/vectorised.h"

namespace maitre::plugins {
namespace {

// The rows of a tile. Their sums fit in the registers of AVX2.
constexpr size_t kTile = 128;

// Rounds a row to whole steps, and gives the step. The result is at most 181 long, so that the dot
// product of two fits in 16 bits.
MAITRE_VECTORISED float Coarsen(const float* row, std::span<int8_t> out) {
  // Rounding adds at most a half to each value, and at most doubles it.
  const float longest = std::max(181 - std::sqrt(static_cast<float>(out.size())) / 2, 90.0F);
  uint32_t peak = 0;  // Compared as integer bits, which lets the loop be vectorised.
  for (size_t i = 0; i < out.size(); ++i)
    peak = std::max(peak, std::bit_cast<uint32_t>(row[i]) & 0x7fffffff);
  const float step = std::max({std::sqrt(Dot(row, row, out.size())) / longest,
                               std::bit_cast<float>(peak) / INT8_MAX, 1e-18F});
  int8_t* __restrict const values = out.data();
  const float inverse = 1 / step;
  for (size_t i = 0; i < out.size(); ++i)
    values[i] = static_cast<int32_t>(row[i] * inverse + std::copysign(0.5F, row[i]));
  return step;
}

MAITRE_VECTORISED int32_t WholeDot(std::span<const int8_t> left, const int8_t* right) {
  int32_t sum = 0;
  for (size_t i = 0; i < left.size(); ++i) sum += left[i] * right[i];
  return sum;
}

MAITRE_VECTORISED void ProjectTile(const int8_t* tile, const float* steps,
                                   std::span<const int16_t> direction, float step,
                                   std::span<float> out) {
  std::array<int16_t, kTile> sums = {};
  for (const int16_t weight : direction) {
    for (size_t i = 0; i < kTile; ++i) sums[i] += weight * tile[i];
    tile += kTile;
  }
  for (size_t i = 0; i < out.size(); ++i) out[i] = sums[i] * steps[i] * step;
}

}  // namespace

MAITRE_VECTORISED void TakeLogs(std::span<float> values, float scale) {
  constexpr int32_t kLeast = std::bit_cast<int32_t>(1e-7F);
  constexpr int32_t kRootOfHalf = std::bit_cast<int32_t>(std::numbers::sqrt2_v<float> / 2);
  constexpr int kFractionBits = 23;
  for (float& value : values) {
    // As 2^exponent * rest, where log(rest) = 2 atanh(ratio) has a short series.
    const int32_t bits = std::max(std::bit_cast<int32_t>(1 + scale * value), kLeast);
    const int32_t exponent = (bits - kRootOfHalf) >> kFractionBits;
    const auto rest = std::bit_cast<float>(bits - (exponent << kFractionBits));
    const float ratio = (rest - 1) / (rest + 1);
    const float square = ratio * ratio;
    const float series = 2 + square * (2.0F / 3 + square * (2.0F / 5 + square * (2.0F / 7)));
    value = ratio * series + exponent * std::numbers::ln2_v<float>;
  }
}

CoarseRows::CoarseRows(const MaitreBlock& block)
    : rows_(block.rows), tiles_((rows_ + kTile - 1) / kTile * kTile * block.columns) {
  std::vector<int8_t> coarse(block.columns);
  for (size_t row = 0; row < rows_; ++row) {
    steps_.push_back(Coarsen(sdk::RowOf(block, row).values, coarse));
    const size_t first = row / kTile * kTile * block.columns + row % kTile;
    for (size_t i = 0; i < coarse.size(); ++i) tiles_[first + i * kTile] = coarse[i];
  }
}

void CoarseRows::Project(const sdk::Call& call, const MaitreBlock& block, const float* direction,
                         float* out) const {
  std::vector<int8_t> weights(block.columns);
  const float step = Coarsen(direction, weights);
  const size_t count = call.candidate_count();
  const size_t tiled = call.whole_catalogue() ? std::min<size_t>(count, rows_) : 0;
  const std::vector<int16_t> wide(weights.begin(), weights.end());
  for (size_t first = 0; first < tiled; first += kTile) {
    ProjectTile(tiles_.data() + first * block.columns, &steps_[first], wide, step,
                {out + first, std::min(kTile, tiled - first)});
  }
  std::vector<int8_t> coarse(block.columns);
  for (size_t i = tiled; i < count; ++i) {
    const float own_step = Coarsen(sdk::RowOf(block, call.candidate(i)).values, coarse);
    out[i] = WholeDot(weights, coarse.data()) * own_step * step;
  }
}

}  // namespace maitre::plugins
