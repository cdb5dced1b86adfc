#include "engine/hours/reliability/familiarity.h"

#include <string>

#include "gtest/gtest.h"
#include "maitre/hash.h"

namespace maitre {
namespace {

// As loaded from a model that stored one city under this name.
Familiarity KnowingCity(std::string_view stored_name) {
  constexpr uint64_t kCity = 2;
  std::vector<uint64_t> places = {sdk::Combine(kCity, sdk::Hash(stored_name))};
  sdk::Vocabulary words;
  float usual_share = 0;
  std::string stored;
  sdk::State([&](std::string_view piece) { stored += piece; })(places, words, usual_share);
  Familiarity familiarity;
  sdk::State{std::string_view(stored)}(familiarity);
  return familiarity;
}

MaitreRestaurant In(absl::string_view city) {
  return {.city = View(city), .latitude = NAN, .longitude = NAN};
}

TEST(Familiarity, KnowsACityInAnyLetterCaseAndPunctuation) {
  const Familiarity familiarity = KnowingCity("st jérôme");
  EXPECT_TRUE(familiarity.KnowsRegion(In("ST-JÉRÔME")));
  EXPECT_FALSE(familiarity.KnowsRegion(In("Laval")));
}

TEST(Familiarity, KnowsACityAsAnOlderModelStoredIt) {
  const Familiarity familiarity = KnowingCity("st. jÉrÔme");
  EXPECT_TRUE(familiarity.KnowsRegion(In(" St. JÉRÔME")));
  EXPECT_FALSE(familiarity.KnowsRegion(In("Laval")));
}

}  // namespace
}  // namespace maitre
