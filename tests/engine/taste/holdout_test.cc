#include "engine/taste/training/holdout.h"

#include <cmath>
#include <functional>

#include "engine/taste/training/fold.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

constexpr int64_t kDay = 86400;

// The sample's reviews, with their dates changed, and no events.
Snapshot Redated(const std::function<std::optional<int64_t>(int64_t)>& date) {
  Snapshot::Builder builder;
  for (const v1::Business& business : Sample().businesses()) builder.Add(business);
  for (Review review : Sample().reviews()) {
    review.unix_seconds = date(review.unix_seconds.value());
    builder.Add(review);
  }
  return std::move(builder).Build();
}

std::vector<uint32_t> CutsOf(const Snapshot& data) {
  std::vector<uint32_t> days;
  for (const Holdout& each : HoldOutNext(Histories::Of(data, RestaurantsIn(data)), 2, 0))
    days.push_back(each.day);
  return days;
}

TEST(HoldOutNext, CutsByTimeWhereDatesAllowIt) {
  using testing::Gt;
  EXPECT_THAT(CutsOf(Redated(std::identity())), testing::ElementsAre(Gt(0), Gt(0)));
  EXPECT_THAT(CutsOf(Redated([](int64_t at) { return at - at % (365 * kDay); })),
              testing::Each(Gt(0)));
  EXPECT_THAT(CutsOf(Redated([](int64_t) { return std::nullopt; })), testing::Each(0));
  EXPECT_THAT(CutsOf(Redated([](int64_t) { return 17000 * kDay; })), testing::Each(0));
}

TEST(HoldOutNext, AFarDateMovesNoCut) {
  const std::vector<uint32_t> usual = CutsOf(Redated(std::identity()));
  const std::vector<uint32_t> days = CutsOf(
      Redated([count = 0](int64_t at) mutable { return ++count == 1 ? 250'000'000'000 : at; }));
  ASSERT_EQ(days.size(), usual.size());
  EXPECT_NEAR(days[0], usual[0], 2);
}

TEST(HoldOutNext, AFloodOfWeakEventsMovesNoCut) {
  for (const auto kind : {v1::Event::VIEW, v1::Event::CLICK, v1::Event::DISMISSAL}) {
    Snapshot::Builder builder;
    for (const v1::Business& business : Sample().businesses()) builder.Add(business);
    for (const Review& review : Sample().reviews()) {
      builder.Add(review);
      builder.Add(Event{review.key, review.business_id, review.user_id, kind, 25000 * kDay});
    }
    EXPECT_EQ(CutsOf(std::move(builder).Build()), CutsOf(Redated(std::identity())));
  }
}

TEST(Fold, KnowsNoneOfItsTargets) {
  const std::vector<uint32_t> restaurants = RestaurantsIn(Sample());
  const Histories histories = Histories::Of(Sample(), restaurants);
  const Catalogue catalogue = {.size = static_cast<uint32_t>(restaurants.size())};
  for (const size_t cuts : {0, 2}) {
    for (const Holdout& holdout : HoldOutNext(histories, cuts, 0)) {
      const Fold fold = Fold::Of(histories, holdout, {}, catalogue, {}, 0);
      ASSERT_FALSE(holdout.targets.empty());
      const auto key = [](const MaitreRating& each) {
        return std::pair(each.user, each.restaurant);
      };
      for (const Target& target : holdout.targets) {
        const std::pair pair(target.user, histories.actions[target.action].restaurant);
        ASSERT_FALSE(target.rated && std::ranges::binary_search(fold.known.ratings, pair, {}, key));
      }
      for (const MaitreRating& rating : fold.known.ratings)
        ASSERT_TRUE(cuts == 0 || rating.day < holdout.day);
    }
  }
}

TEST(NegativeSampler, AreDrawnWithTheChancesThatTheyState) {
  const std::vector<NegativeSampler::Regions> regions =
      NegativeSampler::RegionsOf(Sample(), RestaurantsIn(Sample()));
  const NegativeSampler sampler(regions, {});
  const std::vector<uint32_t> anchors = {3, 3, 40};
  constexpr int kDraws = 400'000;
  std::vector<int> counts(regions.size());
  for (int i = 0; i < kDraws; ++i) ++counts[sampler.Draw(anchors, sdk::Combine(1, i))];
  for (uint32_t i = 0; i < counts.size(); ++i) {
    const double expected = kDraws * sampler.ChanceOf(anchors, i);
    ASSERT_NEAR(counts[i], expected, 5 * std::sqrt(expected)) << i;
  }
}

}  // namespace
}  // namespace maitre
