#include "plugins/algebra/symmetric.h"

#include <cstdint>
#include <numeric>
#include <utility>

namespace maitre::plugins {
namespace {

constexpr size_t kTile = Symmetric::kTile;

// A column in more than one row in this many is multiplied with a whole tile of rows at once. For a
// rarer one it is quicker to visit each pair of rows that hold it. Measured on tf-idf of reviews.
constexpr size_t kCommonOneIn = 24;
constexpr size_t kFewestInCommon = 4;

// The entries of some blocks, arranged for their inner products.
class Entries {
 public:
  Entries(const sdk::Call& call, Blocks blocks)
      : blocks_(blocks), rows_(blocks.front().rows), starts_(sdk::ColumnsOf(blocks) + 1) {
    for (size_t row = 0; row < rows_; ++row)
      sdk::ForEntries(blocks, row, [&](uint32_t column, float) { ++starts_[column + 1]; });
    size_t common_entries = 0;
    for (uint64_t& holders : std::span(starts_).subspan(1)) {
      const bool common = holders > std::max(kFewestInCommon, rows_ / kCommonOneIn);
      slots_.push_back(common ? common_.columns++ : kRare);
      if (common) common_entries += std::exchange(holders, 0);
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    call.ForEach(2, [&](size_t i) { i == 0 ? GatherCommon(common_entries) : GatherRare(); });
  }

  // The products of rows `top` and below with the tile of rows from `top`.
  DenseMatrix Panel(size_t top) const {
    DenseMatrix products(rows_ - top, kTile);
    DenseMatrix across(common_.columns, kTile);
    const Grid out = products.grid();
    for (size_t i = 0; i < std::min(kTile, out.rows); ++i) {
      sdk::ForEntries(blocks_, top + i, [&](uint32_t column, float value) {
        if (slots_[column] != kRare) across.grid()(slots_[column], i) = value;
      });
      AddRare(top, top + i, out.Columns(i, 1));
    }
    for (size_t i = 0; i < out.rows; ++i)
      AddRowProduct(common_.Row(top + i), across.grid().data, out.Row(i));
    return products;
  }

 private:
  static constexpr uint32_t kRare = UINT32_MAX;
  static constexpr size_t kAhead = 8;  // Entries between a fetch and its use.

  struct Holder {
    uint32_t row;
    float value;
  };

  // Each entry is written, and then kept or overwritten, as a branch here cannot be predicted.
  void GatherCommon(size_t count) {
    common_.indices.resize(count + 1);
    common_.values.resize(count + 1);
    size_t at = 0;
    for (size_t row = 0; row < rows_; ++row) {
      sdk::ForEntries(blocks_, row, [&](uint32_t column, float value) {
        common_.values[at] = value;
        at += (common_.indices[at] = slots_[column]) != kRare;
      });
      common_.starts.push_back(at);
    }
  }

  void GatherRare() {
    holders_.resize(starts_.back());
    std::vector<uint64_t> next = starts_;
    std::vector<sdk::Entry> entries;
    for (uint32_t row = 0; row < rows_; ++row) {
      FindRare(row, entries);
      for (const auto& [column, value] : entries) holders_[next[column]++] = {row, value};
    }
  }

  void FindRare(size_t row, std::vector<sdk::Entry>& entries) const {
    size_t most = 0;
    for (const MaitreBlock& block : blocks_) most += sdk::RowOf(block, row).size;
    entries.resize(most);
    size_t count = 0;
    sdk::ForEntries(blocks_, row, [&](uint32_t column, float value) {
      entries[count] = {column, value};
      count += slots_[column] == kRare;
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
    FindRare(row, entries);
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
  std::vector<uint32_t> slots_;  // For each column: its column in common_, or kRare.
  SparseMatrix common_;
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
