#include "engine/hours/regions/places.h"

#include <cmath>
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

}  // namespace

void Places::Fit(const Examples& examples) {
  for (const MaitreRow& row : examples.rows) {
    const MaitreRestaurant& restaurant = examples.corpus->restaurants[row.restaurant];
    if (!sdk::NormalName(sdk::TextOf(restaurant.state)).empty()) continue;
    const std::optional<Point> point = PointOf(restaurant);
    if (point && !CentreNear(*point)) centres_.push_back(*point);
  }
}

Place Places::Of(const MaitreCorpus& corpus, const MaitreRow& row) const {
  const MaitreRestaurant& restaurant = corpus.restaurants[row.restaurant];
  const std::string state = sdk::NormalName(sdk::TextOf(restaurant.state));
  const std::string name = sdk::NormalName(sdk::TextOf(restaurant.city));
  std::optional<uint64_t> city;
  if (!name.empty()) city = sdk::Combine(kCity, sdk::Combine(sdk::Hash(state), sdk::Hash(name)));
  if (!state.empty()) return {sdk::Combine(kState, sdk::Hash(state)), city};
  const std::optional<Point> point = PointOf(restaurant);
  if (const std::optional<size_t> centre = point ? CentreNear(*point) : std::nullopt)
    return {sdk::Combine(kSurroundings, *centre), city};
  if (city) return {*city, city};
  return {sdk::Combine(kLanguage, static_cast<uint64_t>(LanguageOf(corpus, row))), std::nullopt};
}

std::optional<Places::Point> Places::PointOf(const MaitreRestaurant& restaurant) {
  if (std::isnan(restaurant.latitude + restaurant.longitude)) return std::nullopt;
  const double north = restaurant.latitude * std::numbers::pi / 180;
  const double east = restaurant.longitude * std::numbers::pi / 180;
  return Point{std::cos(north) * std::cos(east), std::cos(north) * std::sin(east), std::sin(north)};
}

std::optional<size_t> Places::CentreNear(const Point& point) const {
  const double least_cosine = std::cos(kReach);
  for (size_t i = 0; i < centres_.size(); ++i) {
    if (std::inner_product(point.begin(), point.end(), centres_[i].begin(), 0.0) >= least_cosine)
      return i;
  }
  return std::nullopt;
}

}  // namespace maitre
