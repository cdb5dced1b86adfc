#include "plugins/algebra/bfloat16_matrix.h"

#include <algorithm>
#include <bit>

#include "plugins/algebra/vectorised.h"

namespace maitre::plugins {
namespace {

using Line = Bfloat16Matrix::Line;
using Pairs = uint32_t __attribute__((vector_size(sizeof(Lanes)), may_alias));

constexpr size_t kPairs = sizeof(Line) / sizeof(uint32_t);
constexpr size_t kPerLine = 2 * kPairs;
constexpr uint32_t kTopHalf = 0xffff0000;
// A row is prefetched this many entries before it is used.
constexpr size_t kAhead = 16;

size_t LinesFor(size_t columns) { return (columns + kPerLine - 1) / kPerLine; }

// sums += entries * (kLines lines of each row), where rows are `step` lines apart.
template <size_t kLines>
MAITRE_VECTORISED void AddLines(const sdk::BlockRow entries, const Line* lines, size_t step,
                                float* __restrict out) {
  constexpr size_t kVectors = kLines * kPairs / kLanes;
  Lanes lows[kVectors] = {};
  Lanes highs[kVectors] = {};
  for (size_t entry = 0; entry < entries.size; ++entry) {
    const size_t later = entries.column(std::min(entry + kAhead, entries.size - 1));
    for (size_t line = 0; line < kLines; ++line) __builtin_prefetch(lines + later * step + line);
    const auto* const row = reinterpret_cast<const Pairs*>(lines + entries.column(entry) * step);
    const float value = entries.values[entry];
#pragma GCC unroll 4
    for (size_t i = 0; i < kVectors; ++i) {
      lows[i] += value * reinterpret_cast<Lanes>(row[i] << 16);
      highs[i] += value * reinterpret_cast<Lanes>(row[i] & kTopHalf);
    }
  }
  for (size_t i = 0; i < kVectors; ++i) {
    float* const low = out + i * kLanes / kPairs * kPerLine + i * kLanes % kPairs;
    LanesAt(low) += lows[i];
    LanesAt(low + kPairs) += highs[i];
  }
}

}  // namespace

Bfloat16Matrix::Bfloat16Matrix(const float* exact, size_t rows, size_t columns)
    : rows_(rows), columns_(columns), lines_(rows_ * LinesFor(columns_)) {
  for (size_t row = 0; row < rows_; ++row) {
    Line* const lines = &lines_[row * LinesFor(columns_)];
    for (size_t i = 0; i < columns_; ++i) {
      const uint32_t nearest = (std::bit_cast<uint32_t>(*exact++) + 0x8000) & kTopHalf;
      lines[i / kPerLine].pairs[i % kPairs] |= i % kPerLine < kPairs ? nearest >> 16 : nearest;
    }
  }
}

void Bfloat16Matrix::AddRowProduct(Blocks blocks, size_t row, std::span<float> out) const {
  const size_t step = LinesFor(columns_);
  for (size_t first = 0; first < step; first += 2) {
    std::array<float, 2 * kPerLine> sums = {};
    const Line* lines = lines_.data() + first;
    for (const MaitreBlock& block : blocks) {
      (first + 1 < step ? AddLines<2> : AddLines<1>)(sdk::RowOf(block, row), lines, step,
                                                     sums.data());
      lines += block.columns * step;
    }
    const std::span<float> rest = out.subspan(first * kPerLine);
    for (size_t i = 0; i < std::min(sums.size(), rest.size()); ++i) rest[i] += sums[i];
  }
}

void Bfloat16Matrix::AddProduct(const sdk::Call& call, Blocks blocks, float* out) const {
  call.ForRanges(blocks.front().rows, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row)
      AddRowProduct(blocks, row, {out + row * columns_, columns_});
  });
}

std::vector<float> Bfloat16Matrix::Row(size_t row) const {
  std::vector<float> values(columns_);
  for (size_t i = 0; i < columns_; ++i) {
    const uint32_t pair = lines_[row * LinesFor(columns_) + i / kPerLine].pairs[i % kPairs];
    values[i] = std::bit_cast<float>(i % kPerLine < kPairs ? pair << 16 : pair & kTopHalf);
  }
  return values;
}

}  // namespace maitre::plugins
