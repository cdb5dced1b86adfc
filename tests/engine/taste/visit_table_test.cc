#include "engine/taste/serving/visit_table.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>
#include <string>

#include "engine/taste/serving/paged_vector.h"

namespace maitre {
namespace {

TEST(VisitTable, EqualsAMapThroughSmallAndLargeUpdates) {
  std::mt19937 random(1);
  std::map<std::string, std::map<uint32_t, float>> stars;
  VisitTable table;
  for (uint32_t round = 0; round < 60; ++round) {
    std::set<uint32_t> replaced;
    for (int i = round % 20 == 0 ? 300 : random() % 3; i > 0; --i)
      replaced.insert(random() % (300 + round));
    std::vector<VisitTable::Batch> fresh(2);
    for (int user = 0; user < 30; ++user) {
      const std::string id = std::to_string(user);
      for (const uint32_t restaurant : replaced) {
        stars[id].erase(restaurant);
        if (random() % 4 != 0) continue;
        stars[id][restaurant] = 1 + random() % 5;
        fresh[random() % 2].emplace_back(id, Action{restaurant, stars[id][restaurant]});
      }
    }
    table = table.Updated(std::vector(replaced.begin(), replaced.end()), fresh);
    for (const auto& [id, wanted] : stars) {
      std::vector<std::pair<const uint32_t, float>> found;
      for (const Action& each : table.Of(id)) found.emplace_back(each.restaurant, each.stars);
      ASSERT_EQ(found, std::vector(wanted.begin(), wanted.end())) << "round " << round;
    }
    EXPECT_TRUE(table.Of("a stranger").empty());
  }
}

TEST(PagedVector, ACopyChangesWithoutItsOriginal) {
  PagedVector<int> original;
  original.Grow(1000);
  for (int i = 0; i < 1000; ++i) original.Set(i, i);
  PagedVector<int> copy = original;
  copy.Grow(2000);
  for (const int i : {3, 4, 999, 1000, 1999}) copy.Set(i, -1);
  for (int i = 0; i < 1000; ++i) {
    ASSERT_EQ(original[i], i);
    ASSERT_EQ(copy[i], i == 3 || i == 4 || i == 999 ? -1 : i);
  }
  EXPECT_EQ(copy[1500], 0);
  EXPECT_EQ(copy[1999], -1);
}

}  // namespace
}  // namespace maitre
