// The parts of a region that work on probabilities alone.
#include "engine/hours/regions/correction.h"

#include <cmath>
#include <random>
#include <set>

#include "engine/hours/regions/first_calls.h"
#include "engine/hours/regions/held_out_errors.h"
#include "engine/records/week.h"
#include "gmock/gmock.h"

namespace maitre {
namespace {

// Restaurants whose true hours are `shift` later than a noisy forecast of them.
struct City {
  City(size_t size, int shift, uint32_t seed)
      : forecasts(Block::Dense(size, Week::kHours)), weeks(forecasts) {
    std::mt19937 random(seed);
    for (size_t i = 0; i < size; ++i) {
      const int opens = 7 + static_cast<int>(random() % 10);
      const int closes = opens + 4 + static_cast<int>(random() % 4);
      const int noise = static_cast<int>(random() % 3) - 1;
      for (int hour = 0; hour < Week::kHours; ++hour) {
        int votes = 0;
        for (const int each : {-1, 0, 1})
          votes += opens + each <= hour % 24 && hour % 24 < closes + each;
        forecasts.Row(i)[hour] = 0.01F + 0.98F * votes / 3;
        weeks.Row(i)[(hour + shift + Week::kHours) % Week::kHours] =
            opens + noise <= hour % 24 && hour % 24 < closes + noise;
      }
    }
  }

  Block CorrectedBy(const Correction& correction, const Block& own = {}) const {
    Block corrected = forecasts;
    for (size_t i = 0; i < corrected.rows; ++i) correction.Apply(corrected.Row(i), own.Row(i));
    return corrected;
  }

  Block forecasts;
  Block weeks;
};

TEST(Correction, UndoesAnyShiftFromThirtyListings) {
  for (const int shift : {-3, -2, -1, 1, 2, 3}) {
    const City listed(30, shift, 1);
    const City others(300, shift, 2);
    const City at_home(300, 0, 2);
    Correction correction;
    correction.Fit(listed.forecasts, nullptr, listed.weeks);
    const double error = ErrorOf(others.CorrectedBy(correction), others.weeks);
    EXPECT_LT(error, ErrorOf(others.forecasts, others.weeks)) << shift;
    // No forecast can do better than those at home.
    EXPECT_LT(error, 1.5 * ErrorOf(at_home.forecasts, at_home.weeks)) << shift;
  }
}

TEST(Correction, HeldOutErrorIsThatOfNewRestaurants) {
  // The larger size is more than the ridge takes.
  for (const size_t size : {200, 700}) {
    const City listed(size, 2, 3);
    const City others(1000, 2, 4);
    Correction correction;
    const double held_out =
        ErrorOf(correction.Fit(listed.forecasts, nullptr, listed.weeks), listed.weeks);
    EXPECT_NEAR(held_out, ErrorOf(others.CorrectedBy(correction), others.weeks), 0.15 * held_out);
  }
}

TEST(Correction, AListingDoesNotMoveItsOwnHeldOutProbabilities) {
  City listed(40, 1, 5);
  const Block before = Correction().Fit(listed.forecasts, nullptr, listed.weeks);
  listed.weeks.Row(0)[3] = 1;
  const Block after = Correction().Fit(listed.forecasts, nullptr, listed.weeks);
  EXPECT_NEAR(after.Row(0)[3], before.Row(0)[3], 0.002);
}

TEST(Correction, IsNoClearGainWhereNoneIsNeeded) {
  int gains = 0;
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const City listed(30, 0, seed);
    const Block held_out = Correction().Fit(listed.forecasts, nullptr, listed.weeks);
    gains += Gain::Of(held_out, listed.forecasts, listed.weeks).is_clear();
  }
  EXPECT_LE(gains, 1);
}

TEST(Correction, FollowsTheRegionsOwnModelIfOnlyThatKnowsAnything) {
  City listed(100, 0, 6);
  City others(300, 0, 7);
  const Block own_held_out = std::exchange(listed.forecasts, City(100, 0, 8).forecasts);
  const Block own = std::exchange(others.forecasts, City(300, 0, 9).forecasts);
  Correction correction;
  correction.Fit(listed.forecasts, &own_held_out, listed.weeks);
  EXPECT_LT(ErrorOf(others.CorrectedBy(correction, own), others.weeks),
            1.02 * ErrorOf(own, others.weeks));
}

TEST(Correction, GivesProbabilitiesWhateverIsUnknown) {
  std::mt19937 random(10);
  for (int trial = 0; trial < 20; ++trial) {
    City listed(10 + trial, trial % 5, trial);
    for (float& label : listed.weeks.values) {
      if (random() % 20 <= static_cast<uint32_t>(trial)) label = NAN;
    }
    Correction correction;
    const auto are_probabilities = testing::Each(testing::AllOf(testing::Gt(0), testing::Lt(1)));
    EXPECT_THAT(correction.Fit(listed.forecasts, nullptr, listed.weeks).values, are_probabilities);
    EXPECT_THAT(listed.CorrectedBy(correction).values, are_probabilities);
  }
}

TEST(ProvesReliable, TakesAUsualErrorOrManyListingsThatBearOutTheForecasts) {
  const City few(30, 0, 11);
  const City many(300, 0, 11);
  const City shifted(300, 2, 11);
  const double error = ErrorOf(many.forecasts, many.weeks);
  EXPECT_TRUE(ProvesReliable(few.forecasts, few.weeks, error));
  EXPECT_FALSE(ProvesReliable(few.forecasts, few.weeks, error / 2));
  EXPECT_TRUE(ProvesReliable(many.forecasts, many.weeks, error / 2));
  EXPECT_FALSE(ProvesReliable(shifted.forecasts, shifted.weeks, error));
}

// Forecasts of being open for six hours from each of these times, with this much certainty.
std::vector<Callable> Forecasts(const std::vector<std::pair<int, float>>& restaurants) {
  std::vector<Callable> all;
  for (const auto& [opens, sure] : restaurants) {
    std::vector<float>& week = all.emplace_back().probabilities;
    for (int hour = 0; hour < Week::kHours; ++hour)
      week.push_back(opens <= hour % 24 && hour % 24 < opens + 6 ? sure : 1 - sure);
  }
  return all;
}

TEST(FirstCalls, CoverEachKindOfRestaurantWithItsSurestForecast) {
  const std::vector<Callable> unlisted =
      Forecasts({{7, 0.8}, {7, 0.95}, {7, 0.85}, {17, 0.8}, {17, 0.85}, {17, 0.95}});
  EXPECT_THAT(ChooseFirstCalls(unlisted, {}, 2), testing::UnorderedElementsAre(1, 5));
  EXPECT_THAT(ChooseFirstCalls(unlisted, Forecasts({{7, 0.95}}), 1), testing::ElementsAre(5));
  EXPECT_THAT(ChooseFirstCalls(unlisted, Forecasts({{17, 0.95}}), 1), testing::ElementsAre(1));
}

TEST(FirstCalls, TakeOneBranchOfAChainAndThenAnotherRestaurant) {
  std::vector<Callable> unlisted = Forecasts({{7, 0.9}, {7, 0.95}, {7, 0.96}, {7, 0.9}});
  EXPECT_THAT(ChooseFirstCalls(unlisted, {}, 2), testing::ElementsAre(2, 1));
  unlisted[0].name = unlisted[1].name = "Burger Barn";
  unlisted[2].name = "The Burger Barn Downtown";
  EXPECT_THAT(ChooseFirstCalls(unlisted, {}, 2), testing::ElementsAre(2, 3));
}

TEST(FirstCalls, NameEachRestaurantOnceAndALongerListStartsWithAShorter) {
  for (const size_t size : {0, 1, 7, 60}) {
    const Block forecasts = City(size, 0, size).forecasts;
    std::vector<Callable> unlisted;
    for (size_t i = 0; i < size; ++i)
      unlisted.push_back(
          {{forecasts.Row(i).begin(), forecasts.Row(i).end()}, std::to_string(i % 9)});
    const std::vector<uint32_t> all = ChooseFirstCalls(unlisted, {}, 100);
    EXPECT_EQ(all.size(), size);
    EXPECT_EQ(std::set(all.begin(), all.end()).size(), size);
    EXPECT_EQ(ChooseFirstCalls(unlisted, {}, size / 2),
              std::vector(all.begin(), all.begin() + size / 2));
  }
}

}  // namespace
}  // namespace maitre
