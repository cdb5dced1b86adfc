#include "engine/taste/serving/facets.h"

#include <map>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "engine/taste/serving/listing.h"
#include "engine/taste/serving/suggestions.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr uint32_t kCount = 12;

// Updates the facets with businesses whose ids are their numbers.
void Update(Facets& facets, const std::map<uint32_t, v1::Business>& changed) {
  Snapshot::Builder builder;
  for (auto [number, business] : changed) {
    business.set_business_id(absl::StrCat(number));
    builder.Add(business);
  }
  const Snapshot snapshot = std::move(builder).Build();
  std::vector<std::optional<uint32_t>> numbers;
  for (const v1::Business& each : snapshot.businesses())
    numbers.emplace_back(std::stoi(each.business_id()));
  facets.Update(snapshot, numbers);
}

bool HasAttributes(const v1::Business& business, const v1::RestaurantFilter& filter) {
  std::map<std::string, bool> met;
  for (const auto& wanted : filter.attributes()) {
    bool& has = met[NameKey(wanted.name())];
    for (const auto& [name, value] : business.attributes())
      has |= NameKey(name) == NameKey(wanted.name()) && ValueKey(value) == ValueKey(wanted.value());
  }
  return business.is_restaurant() &&
         std::ranges::all_of(met, [](auto each) { return each.second; });
}

TEST(Facets, AgreeWithTheRecordsAfterAnyChanges) {
  const std::string names[] = {"price", "Price", "wifi", "rare"};
  const std::string values[] = {"$", "$$", "Free", "free", "no"};
  std::mt19937 random(3);
  std::vector<v1::Business> businesses(kCount);
  Facets facets;
  for (int step = 0; step < 300; ++step) {
    std::map<uint32_t, v1::Business> changed;
    for (int i = random() % 6; i > 0; --i) {
      v1::Business business;
      business.set_is_restaurant(random() % 4 != 0);
      business.set_city(values[random() % 5]);
      for (int j = random() % 3; j > 0; --j)
        (*business.mutable_attributes())[names[random() % 4]] = values[random() % 5];
      changed[random() % kCount] = business;
    }
    for (const auto& [number, business] : changed) businesses[number] = business;
    Update(facets, changed);

    v1::RestaurantFilter filter;
    for (int i = 1 + random() % 3; i > 0; --i) {
      filter.add_attributes()->set_name(names[random() % 4]);
      filter.mutable_attributes()->rbegin()->set_value(values[random() % 5]);
    }
    std::vector<bool> expected;
    std::map<std::string, uint32_t> cities, counted_cities;
    std::set<std::string> in_use;
    for (const v1::Business& each : businesses) {
      expected.push_back(HasAttributes(each, filter));
      if (!each.is_restaurant()) continue;
      ++cities[NameKey(each.city())];
      for (const auto& [name, value] : each.attributes()) in_use.insert(NameKey(name));
    }
    ASSERT_EQ(facets.WhichHaveAttributes(filter, kCount), expected) << step;
    for (const auto& [key, city] : facets.cities().values())
      counted_cities[key] = city.restaurant_count;
    ASSERT_EQ(counted_cities, cities) << step;
    ASSERT_EQ(facets.attributes().size(), in_use.size()) << step;
  }
}

TEST(Facets, ShareWhatAChangeLeavesAloneAndNeverAlterACopy) {
  v1::Business business;
  business.mutable_attributes()->insert({{"price", "$"}, {"wifi", "no"}});
  Facets before;
  Update(before, {{0, business}});
  Facets after = before;
  (*business.mutable_attributes())["price"] = "$$";
  Update(after, {{0, business}});
  EXPECT_EQ(after.attributes().at("wifi").facet, before.attributes().at("wifi").facet);
  EXPECT_TRUE(before.attributes().at("price").facet->values().contains("$"));
  EXPECT_FALSE(after.attributes().at("price").facet->values().contains("$"));
}

size_t PlainDistance(std::string_view a, std::string_view b) {
  if (a.empty() || b.empty()) return a.size() + b.size();
  size_t least = std::min({PlainDistance(a.substr(1), b) + 1, PlainDistance(a, b.substr(1)) + 1,
                           PlainDistance(a.substr(1), b.substr(1)) + (a[0] != b[0])});
  if (a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0])
    least = std::min(least, PlainDistance(a.substr(2), b.substr(2)) + 1);
  return least;
}

TEST(EditDistance, AgreesWithTheObviousVersion) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 1000; ++trial) {
    std::string texts[2];
    for (std::string& text : texts) {
      for (int i = random() % 6; i > 0; --i) text += "abc"[random() % 3];
    }
    const size_t most = random() % 4;
    ASSERT_EQ(std::min(EditDistance(texts[0], texts[1], most), most + 1),
              std::min(PlainDistance(texts[0], texts[1]), most + 1))
        << texts[0] << " " << texts[1];
  }
}

TEST(Suggestions, AreTheNearestAndThenTheCommonest) {
  const auto suggest = [](const char* unknown, Suggestions::Reach reach) {
    Suggestions suggestions(unknown, reach);
    for (size_t uses = 0; const char* known : {"soup", "thai", "soul", "steakhouses"})
      suggestions.Consider(known, known, ++uses);
    return suggestions.Best();
  };
  EXPECT_THAT(suggest("thia", Suggestions::kSlips), ElementsAre("thai"));
  EXPECT_THAT(suggest("sou", Suggestions::kSlips), ElementsAre("soul", "soup"));
  EXPECT_THAT(suggest("soups", Suggestions::kSlips), ElementsAre("soup", "soul"));
  EXPECT_THAT(suggest("steak", Suggestions::kSlips), IsEmpty());
  EXPECT_THAT(suggest("steak", Suggestions::kSlipsAndParts), ElementsAre("steakhouses"));
}

}  // namespace
}  // namespace maitre
