#include "plugins/algebra/gram.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <utility>
#include <vector>

namespace maitre::plugins {
namespace {

// A column is common if more than one row in this many has an entry in it. Common columns are
// multiplied with a whole tile of rows at once. For a rare column it is faster to visit each pair
// of rows that have it. The value was measured on tf-idf of reviews.
constexpr size_t kCommonOneIn = 40;
constexpr size_t kMinInCommon = 4;

// Common columns are multiplied in bands of this many, so that their part of a tile stays in the L1
// cache.
constexpr size_t kBand = 128;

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
  Matrix Panel(size_t top) const {
    Matrix products = Matrix::Zero(rows_ - top, kTile);
    Matrix across = Matrix::Zero(common_count_, kTile);
    for (size_t i = 0; i < std::min(kTile, rows_ - top); ++i) {
      sdk::ForEntries(blocks_, top + i, [&](uint32_t column, float value) {
        if (slots_[column] != kRare) across(slots_[column], i) = value;
      });
      products.col(i) = RareProducts(top, top + i);
    }
    for (size_t band = 0; band < bands_.size(); ++band) {
      for (size_t row = top; row < rows_; ++row)
        AddRowProduct(bands_[band].Row(row), &across(band * kBand, 0),
                      RowSpan(products, row - top));
    }
    return products;
  }

 private:
  static constexpr uint32_t kRare = UINT32_MAX;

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
      for (SparseMatrix& band : bands_) band.EndRow();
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

  // Returns what the rare columns contribute to the products of `row` with each row from `top` on.
  Eigen::VectorXf RareProducts(size_t top, size_t row) const {
    std::vector<sdk::Entry> entries;
    Find(row, /*rare=*/true, entries);
    Eigen::VectorXf sums = Eigen::VectorXf::Zero(rows_ - top);
    for (const auto [column, value] : entries) {
      const Posting* const first = &postings_[starts_[column]];
      for (const Posting* end = postings_.data() + starts_[column + 1];
           end != first && end[-1].row >= top; --end) {
        sums[end[-1].row - top] += value * end[-1].value;
      }
    }
    return sums;
  }

  Blocks blocks_;
  size_t rows_;
  std::vector<uint32_t> slots_;  // For each column: its place among the common ones, or kRare.
  uint32_t common_count_ = 0;
  std::vector<SparseMatrix> bands_;  // The common columns, kBand in each.
  std::vector<uint64_t> starts_;  // Where each column's postings start. A common column has none.
  std::vector<Posting> postings_;
};

// Adds the inner products of the rows of a dense block to the tiles on and below the diagonal.
void AddDenseGram(const sdk::Call& call, const MaitreBlock& block, Matrix& gram) {
  constexpr size_t kRowsPerProduct = 4 * kTile;  // Enough to repay BLAS for copying the rest.
  const Eigen::Map<const Matrix> dense(block.values, block.rows, block.columns);
  ForBatches(call, block.rows, kRowsPerProduct, [&](size_t top, size_t count) {
    gram.block(top, 0, count, top).noalias() +=
        dense.middleRows(top, count) * dense.topRows(top).transpose();
    for (size_t row = top; row < top + count; row += kTile) {
      const size_t end = std::min(row + kTile, top + count);
      gram.block(row, top, end - row, end - top).noalias() +=
          dense.middleRows(row, end - row) * dense.middleRows(top, end - top).transpose();
    }
  });
}

}  // namespace

bool IsWideAndDense(const MaitreBlock& block) {
  return block.starts == nullptr && block.row_index == nullptr && block.columns >= kTile;
}

Matrix LowerGram(const sdk::Call& call, Blocks blocks) {
  // The empty block keeps the number of rows, should all the others be dense.
  std::vector<MaitreBlock> sparse = {{.rows = blocks.front().rows}};
  std::ranges::remove_copy_if(blocks, std::back_inserter(sparse), IsWideAndDense);
  const Entries entries(call, sparse);
  Matrix gram(blocks.front().rows, blocks.front().rows);
  ForBatches(call, gram.rows(), kTile, [&](size_t top, size_t count) {
    gram.block(top, top, gram.rows() - top, count) = entries.Panel(top).leftCols(count);
  });
  for (const MaitreBlock& block : blocks) {
    if (IsWideAndDense(block)) AddDenseGram(call, block, gram);
  }
  return gram;
}

}  // namespace maitre::plugins
