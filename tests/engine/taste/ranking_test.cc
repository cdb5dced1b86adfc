#include "engine/taste/serving/ranking.h"

#include <random>

#include "engine/presets.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

TasteModel Fitted(const std::string& ranker) {
  v1::Candidate candidate;
  *candidate.mutable_recipe() = Ok(RecipeOf(Plugins(), v1::TASTE, {})).ToProto();
  for (v1::Recipe::Slot& slot : *candidate.mutable_recipe()->mutable_slots()) {
    if (slot.name() == "rank") slot.mutable_pipelines(0)->set_spelling(ranker);
  }
  TasteModel model(Ok(RecipeOf(Plugins(), v1::TASTE, candidate)));
  Ok(model.Fit(Sample(), {}, {.parallel = true}));
  return model;
}

History HistoryOfSize(const TasteModel& model, size_t size) {
  std::vector<Action> actions;
  for (uint32_t i = 0; i < size; ++i) actions.push_back({.restaurant = i, .stars = 5});
  return model.HistoryOf(actions, model.catalogue());
}

// Takes random runs for random people, and compares them with scoring every restaurant.
void ExpectTheOrderOfScore(const TasteModel& model) {
  const Histories histories = Histories::Of(Sample(), RestaurantsIn(Sample()));
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const uint32_t user = histories.ratings[random() % histories.ratings.size()].user;
    const History history = model.HistoryOf(histories.ActionsOf(user), model.catalogue());
    std::vector<uint32_t> some;
    for (uint32_t i = model.catalogue().size; i-- > 0;) {
      if (random() % 2 == 0) some.push_back(i);
    }
    const Candidates candidates = trial % 3 == 0 ? Candidates(some) : std::nullopt;
    const float least = 0.2F * (random() % 5);
    const auto wanted = [one_in = 1 + random() % 9](uint32_t i) { return i % one_in == 0; };

    Ranking ranking(model, history, model.catalogue(), candidates);
    Ok(ranking.UseModelOrder());
    Scores all = Ok(model.Score(history, model.catalogue(), candidates));
    for (uint32_t i = 0; i < all.order.size(); ++i) {
      if (i % 7 == 3) ranking.Drop(i);
      if (i % 7 == 3 || all.like[i] < least || !wanted(i)) all.order[i] = -INFINITY;
    }
    for (const size_t count : {1 + random() % 10, 1 + random() % 40, 10000UL}) {
      const std::vector<uint32_t> best = Best(all.order, count);
      const std::vector<Ranked> run = Ok(ranking.Take(count, least, wanted));
      ASSERT_EQ(run.size(), best.size());
      for (size_t i = 0; i < run.size(); ++i) {
        ASSERT_EQ(run[i].position, best[i]) << "trial " << trial;
        ASSERT_EQ(run[i].like, all.like[best[i]]);
        ASSERT_EQ(run[i].order, std::exchange(all.order[best[i]], -INFINITY));
      }
    }
  }
}

TEST(Ranking, UpperBoundsChangeNoList) {
  const TasteModel model = Fitted("choice");
  for (const size_t ratings : kTierStarts)
    EXPECT_TRUE(model.HasUpperBounds(HistoryOfSize(model, ratings)));
  ExpectTheOrderOfScore(model);
}

TEST(Ranking, ScoresEverythingForARankerWithNoUpperBounds) {
  const TasteModel model = Fitted("forest(trees=2)");
  EXPECT_FALSE(model.HasUpperBounds(HistoryOfSize(model, kTierStarts.back())));
  ExpectTheOrderOfScore(model);
}

}  // namespace
}  // namespace maitre
