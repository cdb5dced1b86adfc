#include <atomic>
#include <future>
#include <latch>

#include "server/serving/load_cache.h"
#include "server/serving/recent_cache.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

struct Sized {
  int64_t bytes;
};
using Loaded = absl::StatusOr<std::unique_ptr<Sized>>;

Loaded Seven() { return std::make_unique<Sized>(7); }

TEST(LoadCacheTest, ALoadIsSharedAndHoldsUpNoOtherKey) {
  LoadCache<char, Sized> cache;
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

TEST(LoadCacheTest, ForgetsAFailureAndFreesAValueOnlyWhenNobodyHoldsIt) {
  LoadCache<char, Sized> cache;
  EXPECT_FALSE(cache.FindOrLoad('a', []() -> Loaded { return absl::UnavailableError(""); }).ok());
  auto handle = Ok(cache.FindOrLoad('a', Seven));
  const std::weak_ptr<const Sized> watch = handle;
  cache.Drop('a');
  EXPECT_EQ(cache.Find('a'), nullptr);
  EXPECT_EQ(cache.Sweep().size(), 0U);
  handle.reset();
  EXPECT_FALSE(watch.expired());
  EXPECT_EQ(cache.Sweep().size(), 1U);
  EXPECT_TRUE(watch.expired());
}

TEST(LoadCacheTest, ShrinksFromTheLeastRecentlyUsedButKeepsOne) {
  LoadCache<char, Sized> cache;
  for (const char key : {'a', 'b', 'c'}) Ok(cache.FindOrLoad(key, Seven));
  const auto a = cache.Find('a');
  EXPECT_EQ(cache.Shrink(21), 0);
  EXPECT_EQ(cache.Shrink(20), 1);
  EXPECT_EQ(cache.Find('b'), nullptr);
  EXPECT_EQ(cache.Shrink(1), 1);
  EXPECT_EQ(cache.Values(), std::vector{a});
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
