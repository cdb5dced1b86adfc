#include "plugins/algebra/symmetric.h"

#include <array>
#include <cstdint>
#include <numeric>
#include <utility>

#include "plugins/algebra/vectorised.h"

namespace maitre::plugins {
namespace {

constexpr size_t kTile = SymmetricMatrix::kTile;

// A column is common if more than one row in this many has an entry in it. Common columns are
// multiplied with a whole tile of rows at once. For a rare column it is faster to visit each pair
// of rows that have it. The value was measured on tf-idf of reviews.
constexpr size_t kCommonOneIn = 40;
constexpr size_t kMinInCommon = 4;

// Common columns are multiplied in bands of this many, so that their part of a tile stays in the L1
// cache.
constexpr size_t kBand = 128;

// One band of common columns, stored by row. Entries are grouped in fours, so that the processor
// can work on four products at once.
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
  MAITRE_VECTORISED void AddTimes(size_t top, const float* right, const MatrixView out) const {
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
  size_t filled_ = kGroup;  // The number of entries in the last group.
};

// The entries of some blocks, split into common and rare columns for computing the Gram matrix.
class Entries {
 public:
  Entries(const sdk::Call& call, Blocks blocks)
      : blocks_(blocks), rows_(blocks.front().rows), starts_(sdk::ColumnsOf(blocks) + 1) {
    for (size_t row = 0; row < rows_; ++row)
      sdk::ForEntries(blocks, row, [&](uint32_t column, float) { ++starts_[column + 1]; });
    for (uint64_t& count : std::span(starts_).subspan(1)) {
      const bool common = count > std::max(kMinInCommon, rows_ / kCommonOneIn);
      slots_.push_back(common ? common_count_++ : kRare);
      if (common) count = 0;
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    call.ForEach(2, [&](size_t i) { i == 0 ? GatherCommon() : GatherRare(); });
  }

  // Returns the inner products of each row from `top` on with the kTile rows that start at `top`.
  DenseMatrix Panel(size_t top) const {
    DenseMatrix products(rows_ - top, kTile);
    DenseMatrix across(common_count_, kTile);
    const MatrixView out = products.view();
    for (size_t i = 0; i < std::min(kTile, out.rows); ++i) {
      sdk::ForEntries(blocks_, top + i, [&](uint32_t column, float value) {
        if (slots_[column] != kRare) across.view()(slots_[column], i) = value;
      });
      AddRare(top, top + i, out.Columns(i, 1));
    }
    for (size_t band = 0; band < bands_.size(); ++band)
      bands_[band].AddTimes(top, across.view().Row(band * kBand).data(), out);
    return products;
  }

 private:
  static constexpr uint32_t kRare = UINT32_MAX;
  static constexpr size_t kAhead = 8;  // How many entries ahead to prefetch.

  struct Posting {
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
    postings_.resize(starts_.back());
    std::vector<uint64_t> next = starts_;
    std::vector<sdk::Entry> entries;
    for (uint32_t row = 0; row < rows_; ++row) {
      Find(row, /*rare=*/true, entries);
      for (const auto& [column, value] : entries) postings_[next[column]++] = {row, value};
    }
  }

  // Collects a row's entries in rare columns, or else in common ones. It writes every entry and
  // overwrites the unwanted ones, because a branch here would often be mispredicted.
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

  // Prefetches the end of a column's postings: roughly those that lie in the last `rows` rows.
  void Prefetch(uint32_t column, size_t rows) const {
    constexpr size_t kPerLine = 64 / sizeof(Posting);
    const uint64_t last = starts_[column + 1] - 1;
    const uint64_t count = (last - starts_[column]) * rows / rows_;
    for (uint64_t back = 0; back <= count; back += kPerLine)
      __builtin_prefetch(&postings_[last - back]);
  }

  // Adds what the rare columns contribute to the products of `row` with each row from `top` on.
  void AddRare(size_t top, size_t row, MatrixView out) const {
    std::vector<sdk::Entry> entries;
    Find(row, /*rare=*/true, entries);
    for (const sdk::Entry& entry : entries) __builtin_prefetch(&starts_[entry.column]);
    std::vector<float> sums(out.rows);
    for (size_t i = 0; i < entries.size(); ++i) {
      if (i + kAhead < entries.size()) Prefetch(entries[i + kAhead].column, out.rows);
      const auto [column, value] = entries[i];
      const Posting* const first = &postings_[starts_[column]];
      for (const Posting* end = postings_.data() + starts_[column + 1];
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
  std::vector<uint64_t> starts_;  // Where each column's postings start. A common column has none.
  std::vector<Posting> postings_;
};

}  // namespace

SymmetricMatrix SymmetricMatrix::Gram(const sdk::Call& call, Blocks blocks) {
  const Entries entries(call, blocks);
  SymmetricMatrix gram;
  gram.size_ = blocks.front().rows;
  gram.panels_.resize((gram.size_ + kTile - 1) / kTile);
  call.ForEach(gram.tiles(), [&](size_t i) { gram.panels_[i] = entries.Panel(i * kTile); });
  return gram;
}

std::vector<float> SymmetricMatrix::Diagonal() const {
  std::vector<float> diagonal(size_);
  for (size_t i = 0; i < size_; ++i) diagonal[i] = Tile(i / kTile, i / kTile)(i % kTile, i % kTile);
  return diagonal;
}

std::vector<float> SymmetricMatrix::RowMeans(const sdk::Call& call) const {
  constexpr size_t kWidth = 4;  // The smallest width for which AddProduct is vectorised.
  const std::vector<float> ones(size_ * kWidth, 1);
  DenseMatrix sums(size_, kWidth);
  AddTimes(call, {ones.data(), size_, kWidth}, sums.view());
  std::vector<float> means(size_);
  for (size_t row = 0; row < size_; ++row) means[row] = sums.view()(row, 0) / size_;
  return means;
}

void SymmetricMatrix::AddTimes(const sdk::Call& call, ConstMatrixView right, MatrixView out) const {
  call.ForEach(tiles(), [&](size_t tile) { AddTileTimes(tile, right, RowsOfTile(tile, out)); });
}

void SymmetricMatrix::AddTileTimes(size_t tile, ConstMatrixView right, MatrixView out) const {
  for (size_t other = 0; other < tiles(); ++other) {
    AddProduct(other <= tile ? Tile(tile, other) : Tile(other, tile).Transposed(),
               RowsOfTile(other, right), out);
  }
}

}  // namespace maitre::plugins
