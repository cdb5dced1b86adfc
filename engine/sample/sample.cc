#include "engine/sample/sample.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "engine/sample/activity.h"
#include "engine/sample/people.h"
#include "engine/sample/prose.h"
#include "engine/sample/random.h"

namespace maitre {
namespace sample {
namespace {

constexpr SampleOptions kUsualSizes = {.restaurants = 600, .users = 9'000, .reviews = 25'000};
constexpr int kRestaurantsPerShop = 50;
constexpr int kRestaurantsPerChain = 60;
constexpr int kRestaurantsPerArea = 40;
constexpr int kUsersPerRegular = 30;

struct Region {
  const char* state;
  const char* time_zone;
  double latitude;
  double longitude;
};

constexpr Region kRegions[] = {
    {"PA", "America/New_York", 40.6, -78.4},
    {"IL", "America/Chicago", 39.8, -89.9},
    {"AZ", "America/Phoenix", 33.2, -112.6},
    {"NV", "America/Los_Angeles", 38.9, -117.3},
};

struct Brand {
  std::string name;
  Place place;
};

SampleOptions WithEverySize(SampleOptions options) {
  constexpr int SampleOptions::*kSizes[] = {&SampleOptions::restaurants, &SampleOptions::users,
                                            &SampleOptions::reviews};
  const auto given = std::ranges::find_if(kSizes, [&](auto size) { return options.*size > 0; });
  const double scale = given == std::end(kSizes) ? 1 : 1.0 * options.**given / kUsualSizes.**given;
  for (const auto size : kSizes) {
    if (options.*size > 0) continue;
    options.*size = static_cast<int>(std::clamp(std::round(scale * kUsualSizes.*size), 1.0, 2e9));
  }
  return options;
}

// Draws an id in the form of Yelp's, so one in 64 starts with "-".
std::string DrawId(Random& random) {
  constexpr absl::string_view kLetters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  std::string id(22, ' ');
  for (char& letter : id) letter = random.Pick(kLetters);
  return id;
}

Brand DrawBrand(Random& random) {
  Place place = {.kind = random.Below(kKinds.size()), .cuisine = random.Below(kCuisines.size())};
  for (bool& trait : place.traits) trait = random.Chance(0.5);
  place.quality = 0.5 * random.Normal();
  place.schedule = DrawSchedule(kKinds[place.kind], random);
  const std::string name = absl::StrCat(
      "[Amber|Blue|Copper|Crooked|Golden|Hidden|Iron|Little|Lucky|Old|Painted|Red|Rusty|Salty|"
      "Silver|Velvet|Wandering|Wild] [Acorn|Anchor|Barrel|Comet|Fig|Heron|Kettle|Ladle|Lantern|"
      "Magpie|Olive|Otter|Pepper|Quince|Radish|Skillet|Spoon|Thistle|Walnut|Willow] ",
      kKinds[place.kind].sign);
  return {Expand(name, random), std::move(place)};
}

void Locate(v1::Business& business, int area, Random& random) {
  constexpr const char* kTownEndings[] = {" Falls", "ford", " Springs", "ton", " Harbor"};
  const int town = area / kAreasPerTown;
  const Region& region = kRegions[town % std::size(kRegions)];
  std::string city = MadeUpWord(1237 * (town + 1)) + kTownEndings[town % std::size(kTownEndings)];
  city[0] = absl::ascii_toupper(city[0]);
  business.set_city(city);
  business.set_state(region.state);
  business.set_time_zone(region.time_zone);
  business.set_postal_code(absl::StrFormat("%05d", 10'001 + area));
  business.set_address(
      Expand(absl::StrCat(random.Between(1, 999), " [Mill|Market|Orchard|Canal|Depot] [St|Ave|Rd]"),
             random));

  Random town_site(town);
  const auto coordinate = [&](double centre) {
    const double town_centre = centre + town_site.Uniform();
    const double degrees = town_centre + 0.03 * (area % kAreasPerTown) + 0.02 * random.Uniform();
    return std::round(degrees * 1e5) / 1e5;
  };
  business.set_latitude(coordinate(region.latitude));
  business.set_longitude(coordinate(region.longitude));
}

// A few places get most of the reviews, and one in a hundred gets none.
double DrawPopularity(Random& random) {
  const double rank = random.Uniform();
  return rank < 0.01 ? 0 : 0.015 + rank * rank * rank * rank;
}

std::vector<Area> DrawBusinesses(int restaurants, Random& random,
                                 absl::FunctionRef<void(const v1::Business&)> on_business) {
  std::vector<Brand> chains(1 + restaurants / kRestaurantsPerChain);
  for (Brand& chain : chains) chain = DrawBrand(random);

  std::vector<Area> areas(std::max(1, restaurants / kRestaurantsPerArea));
  for (int i = 0; i < restaurants + restaurants / kRestaurantsPerShop; ++i) {
    const bool shop = i >= restaurants;
    const int area = i % static_cast<int>(areas.size());
    Brand brand = random.Chance(0.12) ? random.Pick(chains) : DrawBrand(random);
    const Kind& kind = kKinds[brand.place.kind];
    if (random.Chance(0.15)) brand.place.schedule = DrawSchedule(kind, random);
    const double popularity = DrawPopularity(random);

    v1::Business business;
    business.set_business_id(DrawId(random));
    Locate(business, area, random);
    if (shop) {
      business.set_name(Expand("[Depot|Uptown|Northside] [Hardware|Books|Cycles]", random));
      business.add_categories("Shopping");
    } else {
      business.set_name(brand.name);
      business.add_categories("Restaurants");
      business.add_categories(std::string(kCuisines[brand.place.cuisine].category));
      if (random.Chance(0.4)) business.add_categories(std::string(kind.category));
    }
    // As in real listings, it is mostly the little-reviewed places that lack hours.
    if (!random.Chance(popularity < 0.04 ? 0.3 : 0.08)) {
      *business.mutable_hours() = ToIntervals(brand.place.schedule);
    }
    business.set_closed_for_good(random.Chance(0.06));
    on_business(business);

    std::vector<double>& sums = areas[area].popularity_sums;
    sums.push_back((sums.empty() ? 0 : sums.back()) + popularity);
    areas[area].venues.push_back({business.business_id(), std::move(brand.place), shop});
  }
  return areas;
}

std::vector<int> DrawReviewCounts(const SampleOptions& options, Random& random) {
  std::vector<int> counts(options.users);
  const int regulars = std::max(1, options.users / kUsersPerRegular);
  for (int review = 0; review < options.reviews; ++review) {
    ++counts[random.Below(random.Chance(0.5) ? regulars : options.users)];
  }
  return counts;
}

Person DrawPerson(int areas, Random& random) {
  Person person = {
      .id = DrawId(random), .home = random.Below(areas), .generosity = 0.45 * random.Normal()};
  for (double& taste : person.cuisine_taste) taste = 0.45 * random.Normal();
  for (double& taste : person.trait_taste) taste = 0.3 * random.Normal();
  return person;
}

// People lean towards what suits them, and seldom review a place twice.
const Venue& ChooseVenue(const Person& person, const std::vector<Area>& areas,
                         absl::flat_hash_set<const Venue*>& reviewed, Random& random) {
  constexpr int kMostTries = 12;
  for (int tries = 1;; ++tries) {
    const Venue& venue = DrawVenue(person, areas, random);
    const bool tempted = random.Chance(0.6 + 0.3 * Affinity(person, venue.place));
    if ((tempted && reviewed.insert(&venue).second) || tries == kMostTries) return venue;
  }
}

int Rate(const Person& person, const Place& place, Random& random) {
  const double stars =
      3.7 + place.quality + person.generosity + Affinity(person, place) + 0.65 * random.Normal();
  return std::clamp(static_cast<int>(std::lround(stars)), 1, 5);
}

void WriteHistories(const SampleOptions& options, const std::vector<Area>& areas, Random& random,
                    absl::FunctionRef<void(const Review&)> on_review,
                    absl::FunctionRef<void(const Event&)> on_event) {
  // Events have draws of their own, so that the reviews are the same with them and without.
  Random event_random(~options.seed);
  // A person's number of events is in proportion to their number of reviews plus one.
  const double all_shares = 1.0 * options.users + options.reviews;
  const auto events_of = [&](int64_t shares) {
    return std::llround(shares / all_shares * options.events_per_review * options.reviews);
  };
  int64_t shares = 0;
  // Heaps' law: a vocabulary grows more slowly than its text.
  const int vocabulary_octaves =
      2 + 3 * static_cast<int>(std::bit_width(static_cast<unsigned>(options.reviews))) / 4;
  for (const int count : DrawReviewCounts(options, random)) {
    const Person person = DrawPerson(static_cast<int>(areas.size()), random);
    absl::flat_hash_set<const Venue*> reviewed;
    std::vector<Meal> meals;
    for (int i = 0; i < count; ++i) {
      const Venue& venue = ChooseVenue(person, areas, reviewed, random);
      const int stars = Rate(person, venue.place, random);
      const std::string key = DrawId(random);
      const std::string text =
          venue.shop ? Expand("I [bought a gift|returned an order|browsed the aisles].", random)
                     : WriteReview(venue.place, stars, vocabulary_octaves, random);
      meals.push_back({&venue, kFirstSecond + random.Below(kSecondsCovered)});
      on_review({.key = key,
                 .business_id = venue.id,
                 .user_id = person.id,
                 .text = text,
                 .stars = static_cast<float>(stars),
                 .unix_seconds = meals.back().second});
    }
    const int64_t events_so_far = events_of(shares);
    shares += 1 + count;
    DrawEvents(person, meals, events_of(shares) - events_so_far, areas, event_random, on_event);
  }
}

}  // namespace
}  // namespace sample

void GenerateSample(const SampleOptions& options,
                    absl::FunctionRef<void(const v1::Business&)> on_business,
                    absl::FunctionRef<void(const Review&)> on_review,
                    absl::FunctionRef<void(const Event&)> on_event) {
  const SampleOptions sized = sample::WithEverySize(options);
  sample::Random random(sized.seed);
  const auto areas = sample::DrawBusinesses(sized.restaurants, random, on_business);
  sample::WriteHistories(sized, areas, random, on_review, on_event);
}

Snapshot SampleSnapshot(const SampleOptions& options) {
  Snapshot::Builder builder;
  const auto add = [&](const auto& record) { builder.Add(record); };
  int64_t events = 0;
  GenerateSample(options, add, add, [&](Event event) {
    const std::string key = absl::StrCat(++events);
    event.key = key;
    builder.Add(event);
  });
  return std::move(builder).Build();
}

}  // namespace maitre
