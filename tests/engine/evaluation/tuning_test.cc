#include "engine/evaluation/tuning.h"

#include <cmath>

#include "absl/strings/match.h"
#include "engine/presets.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

Recipe Tuned(const std::string& pipeline, const v1::Sweep& sweep, LossOf loss_of) {
  v1::Candidate candidate;
  candidate.set_pipeline(pipeline);
  v1::Evaluation evaluation;
  const Contender contender = {"c", Ok(RecipeOf(Plugins(), v1::HOURS, candidate)), {sweep}};
  return Ok(Tune(contender, loss_of, "error", contender.ReportTo(evaluation)));
}

Estimate Around(double value, double error = 0) {
  return {value, std::pair(value - 1.96 * error, value + 1.96 * error), 10};
}

TEST(Tuning, BisectionFindsTheBottomOfAnyValleyInFewTrials) {
  v1::Sweep sweep;
  sweep.set_method(v1::Sweep::BISECTION);
  sweep.set_parameter("restaurants");
  for (int value = 0; value < 32; ++value) sweep.add_values(std::to_string(value));
  for (int bottom = 0; bottom < 32; ++bottom) {
    int trials = 0;
    const Recipe recipe = Tuned("words | ridge", sweep, [&](const Recipe& tried) {
      ++trials;
      return Around(std::abs(tried.setting("restaurants").number - bottom));
    });
    EXPECT_EQ(recipe.setting("restaurants").number, bottom);
    EXPECT_LE(trials, 10);
  }
}

TEST(Tuning, OneStandardErrorTakesTheFirstThatIsNearlyBest) {
  EXPECT_EQ(OneStandardErrorChoice({Around(9, 5), Around(3.9), Around(3, 1), Around(3.5)}), 1);
  EXPECT_EQ(OneStandardErrorChoice({Around(4.1), Around(3, 1)}), 1);
}

TEST(Tuning, SelectionKeepsTheBlocksThatHelp) {
  const auto loss_of = [](const Recipe& recipe) {
    double loss = 10;
    for (const std::string& block : recipe.Branches())
      loss += absl::StartsWith(block, "time") ? -1 : 0.5;
    return Around(loss);
  };
  for (const auto method : {v1::Sweep::FORWARD, v1::Sweep::BACKWARD}) {
    v1::Sweep sweep;
    sweep.set_method(method);
    EXPECT_THAT(
        Tuned("words + time_pairs + metadata + time_rules | ridge", sweep, loss_of).Branches(),
        ElementsAre(StartsWith("time_pairs"), StartsWith("time_rules")));
  }
}

TEST(CalibrationError, IsTheGapBetweenChancesAndRates) {
  EXPECT_EQ(CalibrationError({{0, 0.5, true}, {0, 0.5, false}, {0, 1, true}}).Result()->value, 0);
  EXPECT_EQ(CalibrationError({{0, 0.75, false}, {0, 0.25, true}}).Result()->value, 0.75);
}

}  // namespace
}  // namespace maitre
