#include "plugins/scorers/links.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace maitre::plugins {
namespace {

// The rows that a product reads are scattered over a large matrix, so each would miss the cache
// three times. This prefetches the start of a row far ahead, and the entries of a nearer one.
[[gnu::always_inline]] inline void FetchAhead(const MaitreBlock& matrix,
                                              std::span<const uint32_t> coming_rows) {
  constexpr size_t kAhead = 6;
  if (coming_rows.size() <= 2 * kAhead) return;
  __builtin_prefetch(matrix.starts + coming_rows[2 * kAhead]);
  const uint64_t start = matrix.starts[coming_rows[kAhead]];
  __builtin_prefetch(matrix.indices + start);
  __builtin_prefetch(matrix.values + start);
}

// Orders links by size, and equal ones by column.
uint64_t RankOf(const sdk::Entry& link) {
  return uint64_t{std::bit_cast<uint32_t>(std::abs(link.value))} << 32 | link.column;
}

// Returns the rank of the weakest of the `most` strongest links. A histogram of the ranks' top bits
// narrows the search to a few links, which is much faster than nth_element on all.
uint64_t LeastRank(std::span<const sdk::Entry> links, size_t most) {
  if (links.size() <= most) return 0;
  constexpr int kShift = 52;
  std::array<uint32_t, 1 << (63 - kShift)> counts = {};
  uint64_t band = 0;
  for (const sdk::Entry& link : links) {
    ++counts[RankOf(link) >> kShift];
    band = std::max(band, RankOf(link) >> kShift);
  }
  while (counts[band] < most) most -= counts[band--];
  std::vector<uint64_t> ranks(counts[band] + 1);
  size_t found = 0;
  for (const sdk::Entry& link : links) {
    ranks[found] = RankOf(link);
    found += ranks[found] >> kShift == band;
  }
  ranks.pop_back();
  std::ranges::nth_element(ranks, ranks.begin() + (most - 1), std::greater());
  return ranks[most - 1];
}

// Multiplies left by right, and passes each entry through `strength`. Each row keeps the `most`
// entries of greatest absolute value. An entry with a strength of 0 is left out.
template <typename Strength>
SparseMatrix Product(const sdk::Call& call, const SparseMatrix& left, const SparseMatrix& right,
                     size_t most, const Strength& strength) {
  const MaitreBlock view = right.View();
  std::vector<std::vector<sdk::Entry>> rows(left.rows());
  call.ForRanges(rows.size(), [&](size_t begin, size_t end) {
    struct Sums {
      uint32_t users;
      float product;
    };
    std::vector<Sums> overlaps(right.columns);
    std::vector<sdk::Entry> met(right.columns + 1);
    for (uint32_t from = begin; from < end; ++from) {
      sdk::Entry* last = met.data();
      const sdk::BlockRow users = left.Row(from);
      for (size_t i = 0; i < users.size; ++i) {
        FetchAhead(view, std::span(left.indices).subspan(left.starts[from] + i));
        const sdk::BlockRow theirs = sdk::RowOf(view, users.indices[i]);
        const float value = users.values[i];
        for (size_t j = 0; j < theirs.size; ++j) {
          Sums& sums = overlaps[last->column = theirs.indices[j]];
          last += sums.users++ == 0;
          sums.product += value * theirs.values[j];
        }
      }
      for (const sdk::Entry link : std::span(met.data(), std::exchange(last, met.data()))) {
        const Sums sums = std::exchange(overlaps[link.column], {});
        *last = {link.column, strength(Overlap{from, link.column, static_cast<float>(sums.users),
                                               sums.product})};
        last += last->value != 0;
      }
      const std::span<sdk::Entry> links(met.data(), last);
      const uint64_t least = LeastRank(links, most);
      last = met.data();
      for (const sdk::Entry link : links) {
        *last = link;
        last += RankOf(link) >= least;
      }
      rows[from].assign(met.data(), last);
    }
  });

  SparseMatrix links = {.columns = right.columns};
  for (const auto& row : rows) links.starts.push_back(links.starts.back() + row.size());
  links.indices.resize(links.starts.back());
  links.values.resize(links.starts.back());
  for (size_t from = 0; from < rows.size(); ++from) {
    const uint64_t start = links.starts[from];
    std::ranges::transform(rows[from], links.indices.data() + start, &sdk::Entry::column);
    std::ranges::transform(rows[from], links.values.data() + start, &sdk::Entry::value);
  }
  return links;
}

}  // namespace

SparseMatrix ByUser(Ratings ratings, std::span<const float> values, uint32_t restaurant_count) {
  SparseMatrix matrix = {.columns = restaurant_count, .values = {values.begin(), values.end()}};
  ForUsers(ratings, [&](Ratings history) {
    for (const MaitreRating& rating : history) matrix.indices.push_back(rating.restaurant);
    matrix.starts.push_back(matrix.indices.size());
  });
  return matrix;
}

SparseMatrix Link(const sdk::Call& call, const SparseMatrix& by_user, size_t most,
                  const std::function<float(const Overlap&)>& strength) {
  const MaitreBlock view = by_user.View();
  return Product(call, Transpose(call, {&view, 1}), by_user, most, strength);
}

void NormaliseRows(SparseMatrix& matrix) {
  for (uint32_t row = 0; row < matrix.rows(); ++row) {
    const std::span<float> values(matrix.values.data() + matrix.starts[row], matrix.Row(row).size);
    const float total = Sum(values);
    if (total == 0) continue;
    for (float& value : values) value /= total;
  }
}

SparseMatrix WalkEnds(const sdk::Call& call, const SparseMatrix& steps, float stop, size_t most) {
  SparseMatrix second = {.columns = steps.columns};
  for (uint32_t from = 0; from < steps.rows(); ++from) {
    const sdk::BlockRow row = steps.Row(from);
    for (size_t i = 0; i < row.size; ++i) second.Add(row.indices[i], (1 - stop) * row.values[i]);
    second.Add(from, stop);
    second.EndRow();
  }
  return Product(call, steps, second, most, [](const Overlap& pair) { return pair.product; });
}

void Spread(const SparseMatrix& links, std::span<const sdk::Entry> from, std::span<float> scores) {
  for (const auto [column, weight] : from) {
    if (column >= links.rows()) continue;
    const sdk::BlockRow row = links.Row(column);
#pragma GCC unroll 4
    for (size_t i = 0; i < row.size; ++i) scores[row.indices[i]] += weight * row.values[i];
  }
}

}  // namespace maitre::plugins
