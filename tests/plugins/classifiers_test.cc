// The fast solvers, against the conditions that define their answers.
#include <cmath>
#include <numeric>

#include "tests/engine/fixtures.h"
#include "tests/plugins/random_data.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;

// At the optimum of either loss, the weights are X' r / lambda for the weighted residuals r, and
// those sum to zero. So linear scores less X X' r / lambda must be the same in every row.
void ExpectOptimal(const Data& data, const Block& predicted, float lambda,
                   float (*unlink)(const Block&, size_t, size_t)) {
  const auto& [features, labels] = data;
  for (size_t output = 0; output < labels.outputs(); ++output) {
    std::vector<double> weights(features.columns);
    double total = 0;
    for (size_t row = 0; row < features.rows; ++row) {
      const size_t cell = row * labels.outputs() + output;
      if (std::isnan(labels.values.values[cell])) continue;
      const double residual = (labels.values.values[cell] - predicted.values[cell]) *
                              (labels.weights.empty() ? 1 : labels.weights[cell]);
      total += residual;
      for (size_t at = features.starts[row]; at < features.starts[row + 1]; ++at) {
        weights[features.indices[at]] += features.values[at] * residual / lambda;
      }
    }
    EXPECT_NEAR(total, 0, 0.01);
    std::vector<float> intercepts;
    for (size_t row = 0; row < features.rows; ++row) {
      float& intercept = intercepts.emplace_back(unlink(predicted, row, output));
      for (size_t at = features.starts[row]; at < features.starts[row + 1]; ++at) {
        intercept -= features.values[at] * weights[features.indices[at]];
      }
    }
    EXPECT_THAT(intercepts, ::testing::Each(FloatNear(intercepts[0], 0.01)));
  }
}

float Identity(const Block& p, size_t row, size_t output) { return p.Row(row)[output]; }
float Logit(const Block& p, size_t row, size_t output) {
  return std::log(p.Row(row)[output] / (1 - p.Row(row)[output]));
}
float CentredLog(const Block& p, size_t row, size_t output) {
  float mean = 0;
  for (const float each : p.Row(row)) mean += std::log(each) / p.columns;
  return std::log(p.Row(row)[output]) - mean;
}

TEST(Ridge, BothSolversReachTheOptimum) {
  // Many outputs are swept: through the kernel, or for many rows through the features.
  for (const auto& [data, bound] : {std::pair(Data(420, 150, 5), 0.02),
                                    {Data(140, 300, 20), 0.02},
                                    {Data(900, 40, 20), 0.03}}) {
    const Block exact = data.Scores("ridge(lambda=2, solver=exact)");
    ExpectOptimal(data, exact, 2, Identity);
    EXPECT_THAT(data.Scores("ridge(lambda=2, solver=iterative)").values,
                Pointwise(FloatNear(bound), exact.values));
  }
}

TEST(Ridge, LeaveOneOutEqualsLeavingOneOut) {
  const Data data(300, 100, 3);
  const MaitreBlock view = data.features.View();
  Block left_out;
  Ok(Make("ridge").Fit({.blocks = {view}, .labels = &data.labels}, {}, &left_out));
  for (const uint32_t row : {0, 123, 299}) {
    std::vector<uint32_t> rest(300);
    std::iota(rest.begin(), rest.end(), 0);
    std::erase(rest, row);
    const Labels labels = data.labels.Select(rest);
    Instance without = Make("ridge");
    Ok(without.Fit({.blocks = SelectRows({view}, rest), .labels = &labels}, {}));
    EXPECT_THAT(Ok(without.Apply({.blocks = SelectRows({view}, {row})}, {})).values,
                Pointwise(FloatNear(1e-4), left_out.Row(row)));
  }
}

TEST(Ridge, RefusesAKernelThatRoundingHasMadeIndefinite) {
  Data data(200, 5, 1);
  for (float& value : data.features.values) value *= 1e4;
  const absl::Status fitted =
      Make("ridge(lambda=1e-6, solver=exact)")
          .Fit({.blocks = {data.features.View()}, .labels = &data.labels}, {});
  EXPECT_TRUE(absl::IsInvalidArgument(fitted)) << fitted;
  EXPECT_THAT(std::string(fitted.message()), ::testing::HasSubstr("lambda is too small"));
}

TEST(Ridge, RepeatedOutputsNeedNoMoreRankAndFillEachOthersGaps) {
  Data data(200, 100, 6);
  for (size_t row = 0; row < 200; ++row) {
    for (size_t output = 2; output < 6; ++output)
      data.labels.values.Row(row)[output] = data.labels.values.Row(row)[output % 2];
  }
  const Block whole = data.Scores("ridge");
  EXPECT_THAT(data.Scores("ridge(rank=2)").values, Pointwise(FloatNear(1e-3), whole.values));
  for (const std::string name : {"ridge", "kernel_ridge"}) {
    EXPECT_THAT(data.Scores(name + "(bits=16)").values,
                Pointwise(FloatNear(3e-3), data.Scores(name).values));
  }
  for (size_t row = 0; row < 200; row += 5) data.labels.values.Row(row)[5] = NAN;
  EXPECT_THAT(data.Scores("ridge").values, Pointwise(FloatNear(0.15), whole.values));
}

TEST(Logistic, ReachesTheOptimumWithWeightsAndGaps) {
  // Many rows go through the features, and few through the kernel. Many outputs sweep either.
  for (Data data : {Data(900, 12, 1), Data(900, 40, 52), Data(80, 200, 12), Data(140, 300, 67)}) {
    data.WithWeightsAndGaps();
    ExpectOptimal(data, data.Scores("logistic(lambda=2, tolerance=1e-5)"), 2, Logit);
  }
}

TEST(Logistic, ReachesTheOptimumWhereSweepsAreTooSlow) {
  Data data(140, 12, 20);
  for (float& value : data.features.values) value *= 10;
  data.WithWeightsAndGaps();
  ExpectOptimal(data, data.Scores("logistic(lambda=20, tolerance=1e-6)"), 20, Logit);
}

TEST(Logistic, IsMultinomialOnClasses) {
  const Data data = Data(150, 60, 4).WithClasses();
  ExpectOptimal(data, data.Scores("logistic(lambda=2, tolerance=1e-5)"), 2, CentredLog);
}

TEST(LinearModels, ContributionsAddUpToTheScore) {
  const Data data(100, 90, 4);
  for (const char* step : {"ridge", "ridge(rank=2)", "ridge(bits=16)"}) {
    Instance ridge = Make(step);
    Ok(ridge.Fit({.blocks = {data.features.View()}, .labels = &data.labels}, {}));
    std::vector<float> focus(400);
    for (size_t row = 0; row < 100; ++row) focus[4 * row + 1] = 1;
    const Block scores = Ok(ridge.Apply({.blocks = {data.features.View()}}, {}));
    const Block parts = Ok(ridge.Explain({.blocks = {data.features.View()}, .focus = focus}, {}));
    const auto intercept = [&](size_t row) {
      return scores.Row(row)[1] - std::reduce(parts.values.data() + parts.starts[row],
                                              parts.values.data() + parts.starts[row + 1]);
    };
    for (size_t row = 1; row < 100; ++row) EXPECT_NEAR(intercept(row), intercept(0), 1e-4);
  }
}

TEST(GroupMean, LeavesARowOutOfItsOwnGroup) {
  const Block chains = {4, 2, {0, 1, 2, 3, 4}, {0, 0, 0, 1}, {1, 1, 1, 1}};
  const Labels labels = {{.rows = 4, .columns = 1, .values = {1, 1, 0, 0}}};
  Block left_out;
  Ok(Make("group_mean(shrink=2)")
         .Fit({.blocks = {chains.View()}, .labels = &labels}, {}, &left_out));
  EXPECT_THAT(left_out.values, Pointwise(FloatNear(1e-6), {1.0 / 12, 1.0 / 12, 1.0 / 6, 0.0}));
}

TEST(GroupMean, TellsNothingOfARowsLabelWhenAllShareOneGroup) {
  const Block city = {5, 1, {0, 1, 2, 3, 4, 5}, {0, 0, 0, 0, 0}, {1, 1, 1, 1, 1}};
  const Labels labels = {{.rows = 5, .columns = 1, .values = {1, 0, NAN, 0, 1}}};
  Block left_out;
  Ok(Make("group_mean").Fit({.blocks = {city.View()}, .labels = &labels}, {}, &left_out));
  EXPECT_EQ(left_out.values, std::vector<float>(5, 0));
}

TEST(CurvedModels, LearnWhatNoLineCan) {
  Data data(400, 2, 1);
  data.features = Block::Dense(400, 2);
  for (size_t row = 0; row < 400; ++row) {
    data.features.Row(row)[0] = row % 3 == 0;
    data.features.Row(row)[1] = row % 5 < 2;
    data.labels.values.values[row] = (row % 3 == 0) != (row % 5 < 2);
  }
  for (const char* step : {"xgboost(columns=1)", "network(rate=0.02)", "kernel_ridge(lambda=0.01)",
                           "kernel_ridge(lambda=0.01, solver=iterative)"}) {
    EXPECT_THAT(data.Scores(step).values, Pointwise(FloatNear(0.1), data.labels.values.values))
        << step;
  }
}

}  // namespace
}  // namespace maitre
