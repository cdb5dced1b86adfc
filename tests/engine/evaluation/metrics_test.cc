#include "engine/evaluation/metrics.h"

#include <gtest/gtest.h>

#include <random>

#include "engine/evaluation/split.h"

namespace maitre {
namespace {

TEST(Auc, IsTheShareOfPairsInOrder) {
  std::mt19937 random(7);
  std::vector<Outcome> outcomes;
  for (uint32_t i = 0; i < 200; ++i)
    outcomes.push_back({i, static_cast<float>(random() % 9), random() % 3 == 0});
  double wins = 0;
  double pairs = 0;
  for (const Outcome& hit : outcomes) {
    for (const Outcome& miss : outcomes) {
      if (!hit.happened || miss.happened) continue;
      wins += hit.score > miss.score ? 1 : hit.score == miss.score ? 0.5 : 0;
      ++pairs;
    }
  }
  EXPECT_DOUBLE_EQ(Auc(outcomes).value(), wins / pairs);
  const Estimate estimate = AucWithInterval(outcomes, 1).value();
  EXPECT_NEAR(estimate.interval->second - estimate.interval->first, 0.17, 0.03);
  EXPECT_EQ(Auc({{0, 1, true}}), std::nullopt);
}

TEST(Ratio, IntervalsCoverTheTruthNineteenTimesInTwenty) {
  std::mt19937 random(8);
  int covered = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    Ratio ratio;
    for (int unit = 0; unit < 100; ++unit) {
      const double whole = 1 + random() % 20;
      ratio.Add(random() % 4 == 0 ? whole : 0, whole);
    }
    const auto [low, high] = ratio.Result()->interval.value();
    covered += low <= 0.25 && 0.25 <= high;
  }
  EXPECT_NEAR(covered, 950, 25);
}

// Each ratio counts some units that the other does not, as precision does.
TEST(Ratio, PairedIntervalsCoverTheTruthNineteenTimesInTwenty) {
  std::mt19937 random(9);
  for (const int units : {15, 200}) {
    int covered = 0;
    double widths = 0;
    double unpaired_widths = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      Ratio one, other;
      for (int unit = 0; unit < units; ++unit) {
        const double shared = random() % 100;
        for (Ratio* ratio : {&one, &other}) {
          const double whole = unit > 10 && random() % 20 == 0 ? 0 : 5;
          ratio->Add(whole * (shared + random() % 40 + (ratio == &one ? 3 : 0)), whole);
        }
      }
      const auto [low, high] = one.Less(other)->interval.value();
      covered += low <= 3 && 3 <= high;
      widths += high - low;
      unpaired_widths += one.Result()->interval->second - one.Result()->interval->first;
    }
    EXPECT_NEAR(covered, 950, 25) << units;
    EXPECT_LT(widths, unpaired_widths) << units;
  }
}

TEST(Ratio, AShareStaysBetweenNoneAndAll) {
  Ratio share;
  share.Add(0);
  share.Add(1);
  EXPECT_EQ(share.Result()->interval, std::pair(0.0, 1.0));
}

TEST(Split, FollowsTheDigitsOfTheHash) {
  // SHA-256 of "abc" starts ba7816bf 8f01cfea: 3128432319 and 2399260650.
  EXPECT_EQ(PartOf("abc", 3), Part::kTest);
  EXPECT_EQ(PartOf("abc", 5), Part::kValidation);
  EXPECT_EQ(PartOf("abc", 4), Part::kTraining);
}

}  // namespace
}  // namespace maitre
