#include <atomic>
#include <future>
#include <latch>

#include "server/serving/load_cache.h"
#include "server/serving/recent_cache.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using Loaded = absl::StatusOr<std::unique_ptr<int>>;

Loaded Seven() { return std::make_unique<int>(7); }

TEST(LoadCacheTest, ALoadIsSharedAndHoldsUpNoOtherKey) {
  LoadCache<char, int> cache;
  std::atomic<int> loads = 0;
  std::latch started(1), may_finish(1);
  const auto load_slowly = [&] {
    return Ok(cache.FindOrLoad('a', [&] {
      if (++loads == 1) started.count_down();
      may_finish.wait();
      return Seven();
    }));
  };
  auto first = std::async(std::launch::async, load_slowly);
  auto second = std::async(std::launch::async, load_slowly);
  started.wait();
  EXPECT_EQ(cache.Find('a'), nullptr);
  EXPECT_TRUE(cache.FindOrLoad('b', Seven).ok());
  may_finish.count_down();
  EXPECT_EQ(first.get(), second.get());
  EXPECT_EQ(loads, 1);
}

TEST(LoadCacheTest, ForgetsAFailureAndAHandleOutlivesItsEntry) {
  LoadCache<char, int> cache;
  EXPECT_FALSE(cache.FindOrLoad('a', []() -> Loaded { return absl::UnavailableError(""); }).ok());
  const auto handle = Ok(cache.FindOrLoad('a', Seven));
  cache.KeepOnly([](char) { return false; });
  EXPECT_EQ(cache.Find('a'), nullptr);
  EXPECT_EQ(*handle, 7);
}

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
