#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/hours/examples.h"
#include "maitre/state.h"

namespace maitre {

// Fewer listings than this can show neither a gain nor an error, and so make no region.
inline constexpr size_t kMinListings = 10;

// Where a restaurant is, as hashes.
struct Place {
  // Its state, if that has enough listings, or else the area that its coordinates are near. Failing
  // both it is its state, then its city, and then its reviews' language.
  uint64_t area;
  std::optional<uint64_t> city;
  // What `city` would be if the record had no state.
  std::optional<uint64_t> city_alone;
};

// Gives each restaurant a Place, from whatever its record has.
class Places {
 public:
  // Finds the states that have enough listings, and groups the other examples by their coordinates.
  void Fit(const Examples& examples);

  Place Of(const MaitreCorpus& corpus, const MaitreRow& row) const;

  void Transfer(sdk::State& state) { state(states_, centres_); }

 private:
  using Point = std::array<double, 3>;  // On a globe of radius 1.

  struct Centre {
    Point point;
    uint64_t area;
  };

  static std::optional<Point> PointOf(const MaitreRestaurant& restaurant);
  // The position of the first of these centres that is near enough.
  static std::optional<size_t> Near(const std::vector<Centre>& centres, const Point& point);

  bool HasEnoughListings(uint64_t state) const;

  std::vector<uint64_t> states_;  // Sorted.
  // Those of the areas with no state come first. The rest cover the listings of `states_`.
  std::vector<Centre> centres_;
};

}  // namespace maitre
