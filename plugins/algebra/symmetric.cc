#include "plugins/algebra/symmetric.h"

#include <array>
#include <cstdint>
#include <numeric>
#include <utility>

#include "plugins/algebra/vectorised.h"

namespace maitre::plugins {
namespace {

constexpr size_t kTile = Symmetric::kTile;

// A column in more than one row in this many is multiplied with a whole tile of rows at once. For a
// rarer one it is quicker to visit each pair of rows that hold it. Measured on tf-idf of reviews.
constexpr size_t kCommonOneIn = 40;
constexpr size_t kFewestInCommon = 4;

// The common columns that are multiplied at once, so that their part of a tile stays in the L1
// cache.
constexpr size_t kBand = 128;

// Some common columns, by row. Entries go in fours, so that a sum need not wait for each of them.
class Band {
 public:
  void Add(uint16_t column, float value) {
    if (filled_ == kGroup) {
      groups_.emplace_back();
      filled_ = 0;
    }
    groups_.back().columns[filled_] = column;
    groups_.back().values[filled_++] = value;
  }

  void EndRow() {
    starts_.push_back(groups_.size());
    filled_ = kGroup;
  }

  // out += (rows `top` and below) * right, where `right` and `out` are a tile wide.
  MAITRE_VECTORISED void AddTimes(size_t top, const float* right, const Grid out) const {
    for (size_t row = 0; row < out.rows; ++row) {
      float sums[kTile] = {};
      for (size_t at = starts_[top + row]; at < starts_[top + row + 1]; ++at) {
        const auto& [values, columns] = groups_[at];
        const float* const a = right + columns[0] * kTile;
        const float* const b = right + columns[1] * kTile;
        const float* const c = right + columns[2] * kTile;
        const float* const d = right + columns[3] * kTile;
#pragma GCC unroll 64
        for (size_t i = 0; i < kTile; ++i)
          sums[i] += values[0] * a[i] + values[1] * b[i] + values[2] * c[i] + values[3] * d[i];
      }
      float* const cells = out.Row(row).data();
      for (size_t i = 0; i < kTile; ++i) cells[i] += sums[i];
    }
  }

 private:
  static constexpr size_t kGroup = 4;
  struct Group {
    std::array<float, kGroup> values;
    std::array<uint16_t, kGroup> columns;
  };

  std::vector<uint32_t> starts_ = {0};
  std::vector<Group> groups_;
  size_t filled_ = kGroup;  // Of the last group.
};

// The entries of some blocks, arranged for their inner products.
class Entries {
 public:
  Entries(const sdk::Call& call, Blocks blocks)
      : blocks_(blocks), rows_(blocks.front().rows), starts_(sdk::ColumnsOf(blocks) + 1) {
    for (size_t row = 0; row < rows_; ++row)
      sdk::ForEntries(blocks, row, [&](uint32_t column, float) { ++starts_[column + 1]; });
    for (uint64_t& holders : std::span(starts_).subspan(1)) {
      const bool common = holders > std::max(kFewestInCommon, rows_ / kCommonOneIn);
      slots_.push_back(common ? common_count_++ : kRare);
      if (common) holders = 0;
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    call.ForEach(2, [&](size_t i) { i == 0 ? GatherCommon() : GatherRare(); });
  }

  // The products of rows `top` and below with the tile of rows from `top`.
  DenseMatrix Panel(size_t top) const {
    DenseMatrix products(rows_ - top, kTile);
    DenseMatrix across(common_count_, kTile);
    const Grid out = products.grid();
    for (size_t i = 0; i < std::min(kTile, out.rows); ++i) {
      sdk::ForEntries(blocks_, top + i, [&](uint32_t column, float value) {
        if (slots_[column] != kRare) across.grid()(slots_[column], i) = value;
      });
      AddRare(top, top + i, out.Columns(i, 1));
    }
    for (size_t band = 0; band < bands_.size(); ++band)
      bands_[band].AddTimes(top, across.grid().Row(band * kBand).data(), out);
    return products;
  }

 private:
  static constexpr uint32_t kRare = UINT32_MAX;
  static constexpr size_t kAhead = 8;  // Entries between a fetch and its use.

  struct Holder {
    uint32_t row;
    float value;
  };

  void GatherCommon() {
    bands_.resize((common_count_ + kBand - 1) / kBand);
    std::vector<sdk::Entry> entries;
    for (size_t row = 0; row < rows_; ++row) {
      Find(row, /*rare=*/false, entries);
      for (const auto& [column, value] : entries)
        bands_[slots_[column] / kBand].Add(slots_[column] % kBand, value);
      for (Band& band : bands_) band.EndRow();
    }
  }

  void GatherRare() {
    holders_.resize(starts_.back());
    std::vector<uint64_t> next = starts_;
    std::vector<sdk::Entry> entries;
    for (uint32_t row = 0; row < rows_; ++row) {
      Find(row, /*rare=*/true, entries);
      for (const auto& [column, value] : entries) holders_[next[column]++] = {row, value};
    }
  }

  // Each entry is written, and then kept or overwritten, as a branch here cannot be predicted.
  void Find(size_t row, bool rare, std::vector<sdk::Entry>& entries) const {
    size_t most = 0;
    for (const MaitreBlock& block : blocks_) most += sdk::RowOf(block, row).size;
    entries.resize(most);
    size_t count = 0;
    sdk::ForEntries(blocks_, row, [&](uint32_t column, float value) {
      entries[count] = {column, value};
      count += (slots_[column] == kRare) == rare;
    });
    entries.resize(count);
  }

  // Fetches about those of a column's holders that are among the last `rows`.
  void Prefetch(uint32_t column, size_t rows) const {
    constexpr size_t kPerLine = 64 / sizeof(Holder);
    const uint64_t last = starts_[column + 1] - 1;
    const uint64_t count = (last - starts_[column]) * rows / rows_;
    for (uint64_t back = 0; back <= count; back += kPerLine)
      __builtin_prefetch(&holders_[last - back]);
  }

  // Adds the rare columns' part of one row's products with rows `top` and below.
  void AddRare(size_t top, size_t row, Grid out) const {
    std::vector<sdk::Entry> entries;
    Find(row, /*rare=*/true, entries);
    for (const sdk::Entry& entry : entries) __builtin_prefetch(&starts_[entry.column]);
    std::vector<float> sums(out.rows);
    for (size_t i = 0; i < entries.size(); ++i) {
      if (i + kAhead < entries.size()) Prefetch(entries[i + kAhead].column, out.rows);
      const auto [column, value] = entries[i];
      const Holder* const first = &holders_[starts_[column]];
      for (const Holder* end = holders_.data() + starts_[column + 1];
           end != first && end[-1].row >= top; --end) {
        sums[end[-1].row - top] += value * end[-1].value;
      }
    }
    for (size_t i = 0; i < out.rows; ++i) out(i, 0) += sums[i];
  }

  Blocks blocks_;
  size_t rows_;
  std::vector<uint32_t> slots_;  // For each column: its place among the common ones, or kRare.
  uint32_t common_count_ = 0;
  std::vector<Band> bands_;
  std::vector<uint64_t> starts_;  // Of each column's holders. A common one has none.
  std::vector<Holder> holders_;
};

}  // namespace

Symmetric Symmetric::Gram(const sdk::Call& call, Blocks blocks) {
  const Entries entries(call, blocks);
  Symmetric gram;
  gram.size_ = blocks.front().rows;
  gram.panels_.resize((gram.size_ + kTile - 1) / kTile);
  call.ForEach(gram.tiles(), [&](size_t i) { gram.panels_[i] = entries.Panel(i * kTile); });
  return gram;
}

std::vector<float> Symmetric::Diagonal() const {
  std::vector<float> diagonal(size_);
  for (size_t i = 0; i < size_; ++i) diagonal[i] = Tile(i / kTile, i / kTile)(i % kTile, i % kTile);
  return diagonal;
}

std::vector<float> Symmetric::RowMeans(const sdk::Call& call) const {
  constexpr size_t kWidth = 4;  // The narrowest product that is vector code.
  const std::vector<float> ones(size_ * kWidth, 1);
  DenseMatrix sums(size_, kWidth);
  AddTimes(call, {ones.data(), size_, kWidth}, sums.grid());
  std::vector<float> means(size_);
  for (size_t row = 0; row < size_; ++row) means[row] = sums.grid()(row, 0) / size_;
  return means;
}

void Symmetric::AddTimes(const sdk::Call& call, ConstGrid right, Grid out) const {
  call.ForEach(tiles(), [&](size_t tile) { AddTileTimes(tile, right, Beside(tile, out)); });
}

void Symmetric::AddTileTimes(size_t tile, ConstGrid right, Grid out) const {
  for (size_t other = 0; other < tiles(); ++other) {
    AddProduct(other <= tile ? Tile(tile, other) : Tile(other, tile).Transposed(),
               Beside(other, right), out);
  }
}

}  // namespace maitre::plugins
