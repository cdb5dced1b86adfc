#include "engine/hours/regions/places.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <string>

#include "engine/text/languages.h"
#include "maitre/hash.h"
#include "maitre/names.h"
#include "maitre/views.h"

namespace maitre {
namespace {

// About 80 km, in radians. That takes in a large city and its suburbs from any point in it.
constexpr double kReach = 80.0 / 6371;

enum Kind : uint64_t { kState, kSurroundings, kCity, kLanguage };

std::optional<uint64_t> KeyOf(Kind kind, MaitreText name) {
  const std::string normal = sdk::NormalName(sdk::TextOf(name));
  if (normal.empty()) return std::nullopt;
  return sdk::Combine(kind, sdk::Hash(normal));
}

}  // namespace

void Places::Fit(const Examples& examples) {
  std::vector<std::optional<uint64_t>> states;
  std::map<uint64_t, size_t> in_state;
  for (const MaitreRow& row : examples.rows) {
    const MaitreRestaurant& restaurant = examples.corpus->restaurants[row.restaurant];
    if (const auto state = states.emplace_back(KeyOf(kState, restaurant.state))) ++in_state[*state];
  }
  for (const auto& [state, count] : in_state) {
    if (count >= kMinListings) states_.push_back(state);
  }

  std::vector<Centre> of_states;
  std::vector<Centre> others;
  std::vector<size_t> near_other;
  for (size_t i = 0; i < examples.size(); ++i) {
    const auto point = PointOf(examples.corpus->restaurants[examples.rows[i].restaurant]);
    if (!point) continue;
    if (const std::optional<uint64_t> state = states[i]; state && HasEnoughListings(*state)) {
      if (!Near(of_states, *point)) of_states.push_back({*point, *state});
    } else if (const std::optional<size_t> centre = Near(others, *point)) {
      ++near_other[*centre];
    } else {
      others.push_back({*point, sdk::Combine(kSurroundings, others.size())});
      near_other.push_back(1);
    }
  }
  for (size_t i = 0; i < others.size(); ++i) {
    if (near_other[i] >= kMinListings) centres_.push_back(others[i]);
  }
  centres_.insert(centres_.end(), of_states.begin(), of_states.end());
}

Place Places::Of(const MaitreCorpus& corpus, const MaitreRow& row) const {
  const MaitreRestaurant& restaurant = corpus.restaurants[row.restaurant];
  const std::optional<uint64_t> state = KeyOf(kState, restaurant.state);
  const std::optional<uint64_t> name = KeyOf(kCity, restaurant.city);
  const auto in = [&](uint64_t area) {
    return Place{area, name && state ? sdk::Combine(*state, *name) : name, name};
  };
  if (state && HasEnoughListings(*state)) return in(*state);
  const std::optional<Point> point = PointOf(restaurant);
  if (const std::optional<size_t> centre = point ? Near(centres_, *point) : std::nullopt)
    return in(centres_[*centre].area);
  if (state) return in(*state);
  if (name) return in(*name);
  return in(sdk::Combine(kLanguage, static_cast<uint64_t>(LanguageOf(corpus, row))));
}

std::optional<Places::Point> Places::PointOf(const MaitreRestaurant& restaurant) {
  if (std::isnan(restaurant.latitude + restaurant.longitude)) return std::nullopt;
  const double north = restaurant.latitude * std::numbers::pi / 180;
  const double east = restaurant.longitude * std::numbers::pi / 180;
  return Point{std::cos(north) * std::cos(east), std::cos(north) * std::sin(east), std::sin(north)};
}

std::optional<size_t> Places::Near(const std::vector<Centre>& centres, const Point& point) {
  const double least_cosine = std::cos(kReach);
  for (size_t i = 0; i < centres.size(); ++i) {
    if (std::inner_product(point.begin(), point.end(), centres[i].point.begin(), 0.0) >=
        least_cosine) {
      return i;
    }
  }
  return std::nullopt;
}

bool Places::HasEnoughListings(uint64_t state) const {
  return std::ranges::binary_search(states_, state);
}

}  // namespace maitre
