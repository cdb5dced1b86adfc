#include "plugins/scorers/links.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace maitre::plugins {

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
  const SparseMatrix by_column = Transpose({&view, 1});
  std::vector<std::vector<sdk::Entry>> rows(by_user.columns);
  call.ForRanges(rows.size(), [&](size_t begin, size_t end) {
    std::vector<Overlap> overlaps(rows.size());
    std::vector<sdk::Entry> met;
    for (uint32_t from = begin; from < end; ++from) {
      met.clear();
      const sdk::BlockRow users = by_column.Row(from);
      for (size_t i = 0; i < users.size; ++i) {
        const sdk::BlockRow theirs = by_user.Row(users.indices[i]);
        for (size_t j = 0; j < theirs.size; ++j) {
          Overlap& overlap = overlaps[theirs.indices[j]];
          if (overlap.users++ == 0) met.push_back({theirs.indices[j], 0});
          overlap.product += users.values[i] * theirs.values[j];
        }
      }
      for (sdk::Entry& link : met) {
        const Overlap sums = std::exchange(overlaps[link.column], {});
        link.value = strength({from, link.column, sums.users, sums.product});
      }
      const auto last = met.begin() + std::min(most, met.size());
      std::ranges::nth_element(met, last, std::greater(), [](const sdk::Entry& link) {
        return std::pair(std::abs(link.value), link.column);
      });
      rows[from].assign(met.begin(), last);
    }
  });

  SparseMatrix links = {.columns = by_user.columns};
  for (const std::vector<sdk::Entry>& row : rows) {
    for (const sdk::Entry& link : row) {
      links.indices.push_back(link.column);
      links.values.push_back(link.value);
    }
    links.starts.push_back(links.values.size());
  }
  return links;
}

void Spread(const SparseMatrix& links, uint32_t from, float weight, std::span<float> scores) {
  if (from >= links.rows()) return;
  const sdk::BlockRow row = links.Row(from);
  for (size_t i = 0; i < row.size; ++i) scores[row.indices[i]] += weight * row.values[i];
}

}  // namespace maitre::plugins
