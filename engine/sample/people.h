// The sample's people, and the places that they choose among.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/sample/place.h"
#include "engine/sample/random.h"

namespace maitre::sample {

inline constexpr int kAreasPerTown = 3;
inline constexpr int kFirstSecond = 1'420'070'400;  // 2015-01-01.
inline constexpr int kSecondsCovered = 5 * 365 * 24 * 3600;

// A business, as far as its reviews and events depend on it.
struct Venue {
  std::string id;
  Place place;
  bool shop;
};

// One postal code.
struct Area {
  std::vector<Venue> venues;
  std::vector<double> popularity_sums;  // The running total of the venues' popularity.
};

struct Person {
  std::string id;
  int home;           // The index of an area.
  double generosity;  // This and the tastes are in stars.
  std::array<double, kCuisines.size()> cuisine_taste;
  std::array<double, kTraitCount> trait_taste;
};

// The stars that this person's own tastes add to a place.
double Affinity(const Person& person, const Place& place);

// A popular place, most often near home.
const Venue& DrawVenue(const Person& person, const std::vector<Area>& areas, Random& random);

}  // namespace maitre::sample
