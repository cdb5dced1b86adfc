#include "engine/sample/people.h"

#include <algorithm>

namespace maitre::sample {

double Affinity(const Person& person, const Place& place) {
  double stars = person.cuisine_taste[place.cuisine];
  for (int trait = 0; trait < kTraitCount; ++trait) {
    stars += place.traits[trait] ? person.trait_taste[trait] : -person.trait_taste[trait];
  }
  return stars;
}

const Venue& DrawVenue(const Person& person, const std::vector<Area>& areas, Random& random) {
  const int count = static_cast<int>(areas.size());
  int index = person.home;
  if (random.Chance(0.08)) {
    index = random.Below(count);
  } else if (random.Chance(0.55)) {
    index = std::min(count - 1, index - index % kAreasPerTown + random.Below(kAreasPerTown));
  }
  const std::vector<double>& sums = areas[index].popularity_sums;
  const auto found = std::ranges::lower_bound(sums, random.Uniform() * sums.back());
  return areas[index].venues[found - sums.begin()];
}

}  // namespace maitre::sample
