#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/hours/examples.h"
#include "maitre/state.h"

namespace maitre {

// Where a restaurant is, as hashes.
struct Place {
  // Its state. Failing that it is its surroundings, then its city, and then its reviews' language.
  uint64_t area;
  std::optional<uint64_t> city;
};

// Gives each restaurant a Place, from whatever its record has.
class Places {
 public:
  // Groups the examples that have coordinates but no state into surroundings.
  void Fit(const Examples& examples);

  Place Of(const MaitreCorpus& corpus, const MaitreRow& row) const;

  void Transfer(sdk::State& state) { state(centres_); }

 private:
  using Point = std::array<double, 3>;  // On a globe of radius 1.

  static std::optional<Point> PointOf(const MaitreRestaurant& restaurant);
  // The position of the first centre that is near enough.
  std::optional<size_t> CentreNear(const Point& point) const;

  std::vector<Point> centres_;
};

}  // namespace maitre
