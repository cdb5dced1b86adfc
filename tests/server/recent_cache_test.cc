#include "server/serving/recent_cache.h"

#include "tests/status_matchers.h"

namespace maitre {
namespace {

TEST(RecentCacheTest, DropsTheLeastRecentlyUsed) {
  RecentCache<char, int> cache(2);
  cache.Add('a', 1);
  cache.Add('b', 2);
  EXPECT_EQ(cache.Find('a'), 1);
  cache.Add('c', 3);
  EXPECT_EQ(cache.Find('a'), 1);
  EXPECT_EQ(cache.Find('b'), std::nullopt);
}

}  // namespace
}  // namespace maitre
