#include "engine/taste/evaluation/list_baselines.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "engine/parallel.h"
#include "engine/taste/evaluation/ease.h"

namespace maitre {
namespace {

// The days over which a visit's weight falls by a factor of e: for popularity, and for a user.
constexpr float kPopularityDays = 120;
constexpr float kHistoryDays = 365;
constexpr float kLeastWeight = 1e-3;
// About two kilometres.
constexpr double kCellDegrees = 0.02;
constexpr float kEaseRidge = 1000;

// These bound the cost. Up to 3,162 restaurants keep all of their links.
constexpr size_t kMostForEase = 5000;
constexpr size_t kMostLinks = 10'000'000;
constexpr size_t kLinksAlwaysKept = 50;
constexpr size_t kMostLinkedVisits = 500;

struct Entry {
  uint32_t column;
  float value;
};
using Row = std::vector<Entry>;
using Rows = std::vector<Row>;

// Each restaurant that the actions visit, with the days since the last of them.
Row AgesOf(absl::Span<const Action> actions, uint32_t today) {
  Row ages;
  for (const Action& action : actions) {
    if (action.kind == MAITRE_DISMISSAL) continue;
    const float age = today - std::min(today, action.day);
    if (ages.empty() || ages.back().column != action.restaurant)
      ages.push_back({action.restaurant, age});
    ages.back().value = std::min(ages.back().value, age);
  }
  return ages;
}

// A partition of the restaurants into groups, such as cities.
struct Groups {
  static Groups By(const Snapshot& snapshot, std::string (*key_of)(const v1::Business&)) {
    Groups groups;
    absl::flat_hash_map<std::string, uint32_t> numbers;
    for (const uint32_t position : RestaurantsIn(snapshot)) {
      groups.of.push_back(
          numbers.try_emplace(key_of(snapshot.businesses()[position]), numbers.size())
              .first->second);
    }
    groups.count = numbers.size();
    return groups;
  }

  // Adds up a row's entries by group.
  Row Sum(Row row) const {
    for (Entry& entry : row) entry.column = of[entry.column];
    std::ranges::stable_sort(row, {}, &Entry::column);
    Row sums;
    for (const Entry& entry : row) {
      if (sums.empty() || sums.back().column != entry.column) sums.push_back({entry.column, 0});
      sums.back().value += entry.value;
    }
    return sums;
  }

  std::vector<uint32_t> of;
  size_t count = 0;
};

std::string CityKey(const v1::Business& business) {
  return absl::StrCat(business.city(), "\n", business.state());
}

std::string AreaKey(const v1::Business& business) {
  if (!business.has_latitude() || !business.has_longitude()) return business.postal_code();
  return absl::StrCat("\n", std::floor(business.latitude() / kCellDegrees), " ",
                      std::floor(business.longitude() / kCellDegrees));
}

// Calls use(column, its dot product with every column), on all cores.
void ForEachOverlap(const Rows& rows, size_t columns,
                    absl::FunctionRef<void(uint32_t, const std::vector<float>&)> use) {
  Rows by_column(columns);
  for (uint32_t row = 0; row < rows.size(); ++row) {
    for (const auto& [column, value] : rows[row]) by_column[column].push_back({row, value});
  }
  ParallelFor(columns, [&](size_t column) {
    std::vector<float> products(columns);
    for (const auto& [row, own] : by_column[column]) {
      for (const auto& [other, value] : rows[row]) products[other] += own * value;
    }
    use(column, products);
  });
}

// Makes a link of strength weigh(column) to each column whose product is positive, and keeps the
// strongest.
Row Strongest(const std::vector<float>& products, const auto& weigh) {
  Row links;
  for (uint32_t other = 0; other < products.size(); ++other) {
    if (products[other] > 0) links.push_back({other, weigh(other)});
  }
  const size_t most = std::max(kLinksAlwaysKept, kMostLinks / products.size());
  if (links.size() <= most) return links;
  std::ranges::nth_element(links, links.begin() + most, {},
                           [](const Entry& link) { return std::pair(-link.value, link.column); });
  return {links.begin(), links.begin() + most};
}

std::vector<float> Spread(const Row& from, const Rows& links) {
  std::vector<float> sums(links.size());
  for (const auto& [column, weight] : from) {
    for (const auto& [other, value] : links[column]) sums[other] += weight * value;
  }
  return sums;
}

class Baselines {
 public:
  Baselines(const Snapshot& snapshot, const Histories& earlier, uint32_t today)
      : snapshot_(snapshot),
        today_(today),
        size_(RestaurantsIn(snapshot).size()),
        lately_(size_),
        visitors_(size_) {
    for (uint32_t user = 0; user < earlier.users.size(); ++user) {
      Row visits = AgesOf(earlier.ActionsOf(user), today);
      for (const auto& [restaurant, age] : visits) {
        lately_[restaurant] += std::exp(-age / kPopularityDays);
        ++visitors_[restaurant];
      }
      if (visits.size() < 2) continue;
      std::ranges::stable_sort(visits, {}, &Entry::value);
      visits.resize(std::min(visits.size(), kMostLinkedVisits));
      for (Entry& visit : visits) visit.value = 1;
      linked_.push_back(std::move(visits));
    }
    for (float& count : visitors_) count = std::max(count, 1.0F);
  }

  size_t size() const { return size_; }

  ListScores Popular() const {
    return [this](absl::Span<const Action>) { return lately_; };
  }

  // Popularity times the share of the user's recent visits that were in the restaurant's city.
  ListScores PopularInCities() const {
    return [this, cities = Groups::By(snapshot_, CityKey)](absl::Span<const Action> actions) {
      std::vector<float> shares(cities.count);
      for (const auto& [city, weight] : cities.Sum(Recent(actions))) shares[city] = weight;
      return TimesPopularity(shares, cities);
    };
  }

  // Popularity times the rate at which people from the user's areas go to the restaurant's area.
  ListScores PopularNearby() const {
    Groups areas = Groups::By(snapshot_, AreaKey);
    std::vector<float> sizes(areas.count);
    for (size_t i = 0; i < size_; ++i) sizes[areas.of[i]] += visitors_[i];
    Rows by_area;
    for (const Row& visits : linked_) by_area.push_back(areas.Sum(visits));
    Rows moves(areas.count);
    ForEachOverlap(by_area, areas.count, [&](uint32_t from, const std::vector<float>& shared) {
      const float total = std::accumulate(shared.begin(), shared.end(), 0.0F);
      moves[from] = Strongest(shared, [&](uint32_t to) { return shared[to] / total / sizes[to]; });
    });
    return [this, areas = std::move(areas), moves = std::move(moves)](auto actions) {
      return TimesPopularity(Spread(areas.Sum(Recent(actions)), moves), areas);
    };
  }

  // The cosine between restaurants' sets of visitors.
  ListScores Neighbours() const {
    Rows links(size_);
    ForEachOverlap(linked_, size_, [&](uint32_t from, const std::vector<float>& shared) {
      links[from] = Strongest(shared, [&](uint32_t to) {
        return to == from ? 0 : shared[to] / std::sqrt(visitors_[from] * visitors_[to]);
      });
    });
    return [this, links = std::move(links)](absl::Span<const Action> actions) {
      Row visits = AgesOf(actions, today_);
      for (Entry& visit : visits) visit.value = 1;
      return Spread(visits, links);
    };
  }

  ListScores Ease() const {
    std::vector<float> gram(size_ * size_);
    ForEachOverlap(linked_, size_, [&](uint32_t from, const std::vector<float>& shared) {
      std::ranges::copy(shared, gram.begin() + from * size_);
    });
    return [this, weights = EaseWeights(std::move(gram), size_, kEaseRidge)](auto actions) {
      std::vector<float> scores(size_);
      for (const Entry& visit : AgesOf(actions, today_)) {
        for (size_t i = 0; i < size_; ++i) scores[i] += weights[visit.column * size_ + i];
      }
      return scores;
    };
  }

 private:
  Row Recent(absl::Span<const Action> actions) const {
    Row visits = AgesOf(actions, today_);
    for (Entry& visit : visits) visit.value = std::exp(-visit.value / kHistoryDays) + kLeastWeight;
    return visits;
  }

  std::vector<float> TimesPopularity(const std::vector<float>& by_group,
                                     const Groups& groups) const {
    std::vector<float> scores = lately_;
    for (size_t i = 0; i < size_; ++i) scores[i] *= by_group[groups.of[i]];
    return scores;
  }

  const Snapshot& snapshot_;
  uint32_t today_;
  size_t size_;
  std::vector<float> lately_;
  std::vector<float> visitors_;  // At least 1.
  Rows linked_;                  // The visits of each user who has two or more.
};

}  // namespace

void ForEachListBaseline(const Snapshot& snapshot, const Histories& earlier,
                         std::optional<uint32_t> today,
                         absl::FunctionRef<void(const char* name, const ListScores&)> use) {
  // On day 0 every visit has the age 0, so popularity is a plain count.
  const Baselines baselines(snapshot, earlier, today.value_or(0));
  if (today) {
    use(kPopularNearby, baselines.PopularNearby());
    use("popular lately in the user's cities", baselines.PopularInCities());
  }
  use(today ? "popular lately" : "popularity", baselines.Popular());
  use("item neighbours", baselines.Neighbours());
  if (today && baselines.size() <= kMostForEase) use("EASE", baselines.Ease());
}

}  // namespace maitre
