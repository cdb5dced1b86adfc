#include <cmath>
#include <numeric>
#include <random>

#include "absl/strings/str_cat.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

// Restaurants 0 and 1 are of one kind and 2 and 3 of another; nobody has been to 4. Each person
// likes one kind and dislikes the other.
std::vector<MaitreRating> TwoCamps() {
  std::vector<MaitreRating> ratings;
  for (uint32_t user = 0; user < 40; ++user) {
    for (uint32_t restaurant = 0; restaurant < 4; ++restaurant) {
      ratings.push_back({user, restaurant, user % 2 == restaurant / 2 ? 5.0F : 1.0F});
    }
  }
  return ratings;
}

// One signal, for someone who loved restaurant 0.
std::vector<float> Signal(const std::string& step, size_t signal,
                          const std::vector<MaitreRating>& ratings,
                          std::vector<MaitreBlock> blocks = {}, uint32_t day = 0) {
  Instance scorer = Make(step);
  Ok(scorer.Fit({.blocks = blocks, .ratings = ratings, .restaurant_count = 5}, {}));
  const Block scores =
      Ok(scorer.Apply({.blocks = blocks, .ratings = {{0, 0, 5, day}}, .restaurant_count = 5}, {}));
  return {scores.Row(signal).begin(), scores.Row(signal).end()};
}

TEST(RestaurantMean, IsShrunkTowardsTheOverallMean) {
  EXPECT_EQ(Signal("restaurant_mean(shrink=2)", 0, {{0, 0, 5}, {0, 1, 1}, {1, 0, 5}, {1, 1, 1}}),
            (std::vector<float>{1, -1, 0, 0, 0}));
}

TEST(RatingTrend, KeepsWhatItSawInTrainingAndReadsNewerRestaurantsLive) {
  Instance scorer = Make("rating_trend");
  const std::vector<MaitreActivity> activities = {{.recent_ratings = 1, .recent_stars = 5},
                                                  {.recent_ratings = 1, .recent_stars = 1}};
  Ok(scorer.Fit({.ratings = {{0, 0, 5}, {1, 0, 5}, {0, 1, 1}},
                 .restaurant_count = 2,
                 .activities = activities},
                {}));
  const std::vector<MaitreReception> now = {{50, 1}, {50, 5}, {3, 4}};
  const Block scores = Ok(scorer.Apply({.restaurant_count = 3, .receptions = now}, {}));
  const auto near = [](const std::vector<float>& values) {
    return ::testing::Pointwise(::testing::FloatNear(1e-3), values);
  };
  EXPECT_THAT(scores.Row(0), near({std::log(3.0F), std::log(2.0F), std::log(4.0F)}));
  EXPECT_THAT(scores.Row(2), near({0.5, -0.5, 0.5}));
}

TEST(Bias, DiscountsAGenerousReviewer) {
  // Restaurants 0 and 1 each have one five, but the five of 0 comes from someone who gives nothing
  // else.
  const std::vector<float> bias =
      Signal("bias", 2, {{0, 0, 5}, {0, 2, 5}, {0, 3, 5}, {1, 1, 5}, {1, 2, 1}, {1, 3, 1}});
  EXPECT_LT(bias[0], bias[1]);
  EXPECT_EQ(bias[4], 0);
}

TEST(Neighbours, EqualsTheShrunkCovarianceOfResiduals) {
  // Biases are zero and residuals are 2 or -2. The newcomer's is 2, less a user bias of 2 / 4.
  const float link = 40 * 4.0F / (40 + 20);
  EXPECT_THAT(Signal("neighbours", 0, TwoCamps()),
              ::testing::Pointwise(::testing::FloatNear(1e-4),
                                   {0.0F, 1.5F * link, -1.5F * link, -1.5F * link, 0.0F}));
}

TEST(Profiles, CarryATasteToARestaurantWithNoRatings) {
  const Block profiles = {.rows = 5, .columns = 2, .values = {1, 0, 1, 0, 0, 1, 0, 1, 1, 0}};
  EXPECT_THAT(Signal("profile_ridge(lambda=2)", 1, TwoCamps(), {profiles.View()}),
              ::testing::Pointwise(::testing::FloatNear(1e-5), {0.5F, 0.5F, 0.0F, 0.0F, 0.5F}));
  EXPECT_THAT(Signal("similar", 0, TwoCamps(), {profiles.View()}),
              ::testing::Pointwise(::testing::FloatNear(1e-5), {1, 1, 0, 0, 1}));
}

TEST(Similar, IsWithinAHundredthOfTheExactProduct) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  for (const uint32_t width : {1, 7, 128, 700}) {
    Block profiles = Block::Dense(300, width);
    for (size_t i = width; i < profiles.values.size(); ++i)
      profiles.values[i] = normal(random) * (1 + i / width % 5);
    const auto dot = [&](size_t a, size_t b) {
      const auto row = profiles.Row(a);
      return std::inner_product(row.begin(), row.end(), profiles.Row(b).begin(), 0.0);
    };
    // The last hundred are added after training.
    MaitreBlock view = profiles.View();
    view.rows = 200;
    Instance similar = Make("similar");
    Ok(similar.Fit({.blocks = {&view, 1}, .restaurant_count = 200}, {}));
    const Block scores = Ok(similar.Apply(
        {.blocks = {profiles.View()}, .ratings = {{0, 9, 5}}, .restaurant_count = 300}, {}));
    for (size_t i = 0; i < 300; ++i)
      ASSERT_NEAR(scores.values[i], dot(9, i) / std::sqrt(dot(9, 9)), 0.01 * std::sqrt(dot(i, i)));
  }
}

TEST(Covisits, IsTheLogOfTheRatioToTheMean) {
  // Restaurant 0 has one link, so its score is five times the mean.
  for (const double floor : {1e-6, 0.003, 0.7, 1.0, 12.0, 13.0, 1e6}) {
    const std::vector<float> scores =
        Signal(absl::StrCat("covisits(floor=", floor, ")"), 0, {{0, 0, 1}, {0, 1, 1}});
    EXPECT_NEAR(scores[1], std::log1p(5 / floor), 2e-6);
  }
}

TEST(Era, IsTheLogOfTheShrunkLift) {
  // Restaurant 1 has two of the three early ratings, and none of the three late ones.
  const std::vector<MaitreRating> ratings = {{0, 0, 3, 10}, {0, 1, 3, 11}, {1, 1, 3, 12},
                                             {2, 2, 3, 90}, {2, 3, 3, 91}, {3, 3, 3, 92}};
  const double near = 1 / (1 + std::exp(-1));
  const auto lift = [](double count) { return (count / 0.5 + 3) / (2 + 3); };
  EXPECT_NEAR(Signal("era(periods=2)", 0, ratings, {}, 11)[1],
              std::log(near * lift(2 * near) + (1 - near) * lift(2 * (1 - near))), 1e-6);
}

TEST(Visits, FollowSharedReviewersAndAreas) {
  const std::vector<MaitreRating> ratings = {{0, 0, 1}, {0, 1, 1}, {1, 2, 5},
                                             {1, 3, 5}, {2, 0, 1}, {2, 1, 1}};
  const std::vector<float> covisits = Signal("covisits", 0, ratings);
  EXPECT_GT(covisits[1], 0);
  EXPECT_EQ(covisits[2], 0);
  const Block areas = {5, 3, {0, 1, 2, 3, 4, 5}, {0, 1, 2, 2, 1}, {1, 1, 1, 1, 1}};
  const std::vector<float> near = Signal("nearby", 0, ratings, {areas.View()});
  EXPECT_GT(near[4], 0);
  EXPECT_EQ(near[3], 0);
}

TEST(SameGroup, CarriesARatingToTheOtherBranches) {
  const Block chains = {5, 2, {0, 1, 2, 2, 2, 3}, {0, 1, 0}, {1, 1, 1}};
  EXPECT_THAT(Signal("same_group(group_shrink=2)", 0, TwoCamps(), {chains.View()}),
              ::testing::Pointwise(::testing::FloatNear(1e-5), {0.5F, 0.0F, 0.0F, 0.0F, 0.5F}));
}

TEST(Standing, TrustsAPractisedReviewerAndCarriesOverByFeatures) {
  // Restaurants 0 and 1 each have a five and a one. The five of 0 is a regular's, as is the one
  // of 1.
  const std::vector<MaitreRating> ratings = {{0, 0, 5}, {0, 1, 1}, {0, 2, 3},
                                             {0, 3, 4}, {1, 0, 1}, {2, 1, 5}};
  const Block kinds = {.rows = 5, .columns = 2, .values = {1, 0, 0, 1, 0, 0, 0, 0, 1, 0}};
  const std::vector<float> standing = Signal("standing", 0, ratings, {kinds.View()});
  EXPECT_GT(standing[0], standing[1]);
  const std::vector<float> expected = Signal("standing", 1, ratings, {kinds.View()});
  EXPECT_GT(expected[4], expected[1]);
}

TEST(Dates, FavourThoseWhoWereThereAtTheTime) {
  const std::vector<MaitreRating> ratings = {{0, 0, 3, 100}, {0, 1, 5, 90},  {0, 2, 1, 110},
                                             {1, 0, 3, 900}, {1, 3, 5, 910}, {1, 4, 3, 920}};
  const std::vector<float> went = Signal("companions", 0, ratings, {}, 104);
  EXPECT_NEAR(went[1], std::log1p(std::exp(-2.0F)), 1e-6);
  EXPECT_EQ(went[3], 0);
  const std::vector<float> liked = Signal("companions(by=stars)", 0, ratings, {}, 100);
  EXPECT_GT(liked[1], 0);
  EXPECT_LT(liked[2], 0);
  const std::vector<float> era = Signal("era(periods=2)", 0, ratings, {}, 100);
  EXPECT_GT(era[1], era[3]);
  for (const char* step : {"era", "companions"})
    EXPECT_EQ(Signal(step, 0, ratings), std::vector<float>(5)) << "with no date";
}

TEST(Choice, CorrectsForHowItsRowsWereDrawn) {
  // Both rows are picked as often, but the first was only a third as likely to be drawn.
  const Block features = {.rows = 4, .columns = 1, .values = {1, 0, 1, 0}};
  const float rare = std::log(3.0F);
  const Labels picked = {.values = {.rows = 4, .columns = 1, .values = {1, 0, 0, 1}},
                         .groups = {0, 0, 1, 1},
                         .offsets = {rare, 0, rare, 0}};
  Instance choice = Make("choice(lambda=1e-6)");
  const MaitreBlock view = features.View();
  Ok(choice.Fit({.blocks = {&view, 1}, .labels = &picked}, {}));
  const Block scores = Ok(choice.Apply({.blocks = {&view, 1}}, {}));
  EXPECT_NEAR(scores.values[1] - scores.values[0], rare, 0.01);
}

MaitreAction Went(uint32_t user, uint32_t restaurant, uint32_t age = 0) {
  return {.user = user, .restaurant = restaurant, .kind = MAITRE_VISIT, .age = age, .weight = 1};
}

// The signals of five restaurants for one person, from a scorer that knows everybody's actions.
Block Signals(const std::string& step, const std::vector<MaitreAction>& everybody,
              const std::vector<MaitreAction>& own, const std::vector<MaitreBlock>& blocks = {}) {
  Instance scorer = Make(step);
  Ok(scorer.Fit({.blocks = blocks, .restaurant_count = 5, .actions = everybody}, {}));
  return Ok(scorer.Apply({.blocks = blocks, .restaurant_count = 5, .actions = own}, {}));
}

// The same actions again by other people, as a link takes two.
std::vector<MaitreAction> Twice(const std::vector<MaitreAction>& actions) {
  std::vector<MaitreAction> both = actions;
  for (MaitreAction action : actions) {
    action.user += actions.back().user + 1;
    both.push_back(action);
  }
  return both;
}

TEST(Links, HoldNoPairThatOnlyOnePersonVisited) {
  // In both, each restaurant has one visitor. They differ only in which ones share that visitor.
  const Block areas = {5, 5, {0, 1, 2, 3, 4, 5}, {0, 1, 2, 3, 4}, {1, 1, 1, 1, 1}};
  for (const std::string step : {"covisit_walk", "area_share", "nearby"}) {
    const auto stored = [&](uint32_t second, uint32_t third) {
      const std::vector<MaitreAction> actions = {Went(0, 0), Went(0, second), Went(1, third),
                                                 Went(1, 3)};
      std::vector<MaitreRating> ratings;
      for (const MaitreAction& each : actions) ratings.push_back({each.user, each.restaurant, 5});
      Instance scorer = Make(step);
      Ok(scorer.Fit(
          {.blocks = {areas.View()}, .ratings = ratings, .restaurant_count = 5, .actions = actions},
          {}));
      std::string bytes;
      sdk::State state([&](std::string_view part) { bytes += part; });
      state(scorer);
      return bytes;
    };
    EXPECT_TRUE(stored(1, 2) == stored(2, 1)) << step;
  }
}

TEST(CovisitWalk, ReachesTwoStepsAndFavoursRecentLinks) {
  // The links are 0-1 and 1-2, and long ago 0-3.
  const Block walk = Signals(
      "covisit_walk(days=100, beta=0, stop=0.5)",
      Twice({Went(0, 0), Went(0, 1), Went(1, 1), Went(1, 2), Went(2, 0, 900), Went(2, 3, 900)}),
      {Went(0, 0)});
  EXPECT_NEAR(walk.Row(0)[1], std::log1p(5 * 0.5), 0.01);
  EXPECT_NEAR(walk.Row(0)[2], std::log1p(5 * 0.25), 0.01);
  EXPECT_GT(walk.Row(0)[3], 0);
  EXPECT_LT(walk.Row(0)[3], 0.01);
  EXPECT_EQ(walk.Row(0)[4], 0);
}

TEST(AreaShare, LearnsWhichAreasGoTogether) {
  // Restaurants 0 and 4 share an area. People who go there also go to 1, and never to 2 or 3.
  const Block areas = {5, 4, {0, 1, 2, 3, 4, 5}, {0, 1, 2, 3, 0}, {1, 1, 1, 1, 1}};
  const Block shares =
      Signals("area_share", Twice({Went(0, 0), Went(0, 1), Went(1, 2), Went(1, 3)}), {Went(0, 0)},
              {areas.View()});
  EXPECT_GT(shares.Row(0)[4], 0);
  EXPECT_EQ(shares.Row(0)[1], 0);
  for (const size_t signal : {1, 2}) {
    EXPECT_GT(shares.Row(signal)[1], 0);
    EXPECT_EQ(shares.Row(signal)[2], 0);
  }
}

TEST(Closeness, EqualsItsFormulaAndMarksMissingCoordinates) {
  const std::vector<double> km = {0, 0.5, 4, 300};
  Block points = Block::Dense(5, 3);
  for (size_t i = 0; i < km.size(); ++i) {
    points.Row(i)[0] = std::cos(km[i] / 6371);
    points.Row(i)[1] = std::sin(km[i] / 6371);
  }
  const Block near = Signals("closeness", {}, {Went(0, 0), Went(0, 4)}, {points.View()});
  for (size_t i = 0; i < km.size(); ++i) {
    EXPECT_NEAR(near.Row(0)[i], std::log1p(1000 / (1 + std::pow(km[i] / 0.5, 2))), 1e-3);
    EXPECT_NEAR(near.Row(1)[i], std::log1p(1000 / (1 + std::pow(km[i] / 4, 2))), 1e-3);
  }
  EXPECT_THAT(near.Row(2), ::testing::ElementsAre(0, 0, 0, 0, 1));
}

TEST(Affinity, KeepsChoicesApartFromDismissalsInDenseAndSparseBlocks) {
  const Block dense = {.rows = 5, .columns = 2, .values = {1, 0, 1, 0, 0, 1, 0, 1, 0, 0}};
  const Block sparse = {5, 2, {0, 1, 2, 3, 4, 4}, {0, 0, 1, 1}, {1, 1, 1, 1}};
  for (const Block* kinds : {&dense, &sparse}) {
    const Block alike =
        Signals("affinity(shrink=1)", {}, {Went(0, 0), {.restaurant = 2, .kind = MAITRE_DISMISSAL}},
                {kinds->View()});
    EXPECT_THAT(alike.values,
                ::testing::Pointwise(::testing::FloatNear(0.01),
                                     {0.5, 0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.5, 0.5, 0.0}));
  }
}

TEST(OwnEvents, HasASignalForEachKindThatFades) {
  const Block own = Signals("own_events", {},
                            {{.restaurant = 1, .kind = MAITRE_VIEW},
                             {.restaurant = 2, .kind = MAITRE_VIEW, .age = 300},
                             {.restaurant = 2, .kind = MAITRE_SAVE},
                             Went(0, 3)});
  EXPECT_GT(own.Row(0)[1], own.Row(0)[2]);
  EXPECT_GT(own.Row(0)[2], 0);
  EXPECT_GT(own.Row(2)[2], 0);
  EXPECT_EQ(std::ranges::count(own.values, 0), own.values.size() - 3);
}

TEST(Choice, ComparesRowsOnlyWithinTheirGroups) {
  // The row with 1 more is picked three times in four. Groups differ by far more than that.
  const Block features = {.rows = 8, .columns = 1, .values = {1, 0, 51, 50, -9, -10, 80, 81}};
  const Labels picked = {.values = {.rows = 8, .columns = 1, .values = {1, 0, 1, 0, 1, 0, 1, 0}},
                         .groups = {0, 0, 1, 1, 2, 2, 3, 3}};
  Instance choice = Make("choice(lambda=1e-6)");
  const MaitreBlock view = features.View();
  Ok(choice.Fit({.blocks = {&view, 1}, .labels = &picked}, {}));
  const Block scores = Ok(choice.Apply({.blocks = {&view, 1}}, {}));
  EXPECT_NEAR(scores.values[0] - scores.values[1], std::log(3), 0.01);
}

}  // namespace
}  // namespace maitre
