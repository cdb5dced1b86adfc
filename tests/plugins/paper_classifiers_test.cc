// The classical methods, against their definitions written out the slow way.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "tests/plugins/random_data.h"

namespace maitre {
namespace {

using ::testing::Each;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

// The weight of each row in one class.
using Members = std::vector<double>;
using LogLikelihood = double (*)(const Data&, const Members&, size_t row);

double WeightedSum(const Members& members, const auto& of_row) {
  double sum = 0;
  for (size_t row = 0; row < members.size(); ++row) sum += members[row] * of_row(row);
  return sum;
}

double SizeOf(const Members& members) { return std::reduce(members.begin(), members.end()); }

double Bernoulli(const Data& data, const Members& members, size_t row) {
  double sum = 0;
  for (uint32_t column = 0; column < data.features.columns; ++column) {
    const auto holds = [&](size_t i) { return data.At(i, column) > 0; };
    const double chance = (WeightedSum(members, holds) + 0.5) / (SizeOf(members) + 1);
    sum += std::log(holds(row) ? chance : 1 - chance);
  }
  return sum;
}

double Multinomial(const Data& data, const Members& members, size_t row) {
  double sum = 0;
  double length = 0;
  double total = 0;
  for (uint32_t column = 0; column < data.features.columns; ++column) {
    for (const int sign : {1, -1}) {
      const auto count = [&](size_t i) { return std::max(0.0, sign * data.At(i, column)); };
      if (sign < 0 && WeightedSum(Members(members.size(), 1), count) == 0) continue;
      const double smoothed = WeightedSum(members, count) + 0.5;
      sum += count(row) * std::log(smoothed);
      length += count(row);
      total += smoothed;
    }
  }
  return sum - length * std::log(total);
}

double Gaussian(const Data& data, const Members& members, size_t row) {
  double sum = 0;
  for (uint32_t column = 0; column < data.features.columns; ++column) {
    const auto value = [&](size_t i) { return data.At(i, column); };
    const double mean = WeightedSum(members, value) / SizeOf(members);
    const auto square = [&](size_t i) { return std::pow(value(i) - mean, 2); };
    const double variance = WeightedSum(members, square) / SizeOf(members);
    sum -= (std::log(variance) + square(row) / variance) / 2;
  }
  return sum;
}

double Joint(LogLikelihood model, const Data& data, size_t row, size_t output, float label) {
  Members members;
  for (size_t i = 0; i < data.features.rows; ++i) members.push_back(data.Weight(i, output, label));
  return SizeOf(members) * std::exp(model(data, members, row));
}

TEST(NaiveBayes, FollowsBayesRule) {
  for (const auto& [name, model] : {std::pair<std::string, LogLikelihood>{"bernoulli", Bernoulli},
                                    {"multinomial", Multinomial},
                                    {"gaussian", Gaussian}}) {
    for (Data data : {Data(200, 9, 3).WithWeightsAndGaps(), Data(200, 9, 3).WithClasses()}) {
      for (size_t at = 0; at < 40; at += 10) data.features.values[at] *= -1;
      const Block scores = data.Scores("naive_bayes(alpha=0.5, model=" + name + ")");
      for (size_t row = 0; row < 10; ++row) {
        const auto joint = [&, of = model](size_t output, float label) {
          return Joint(of, data, row, output, label);
        };
        const double all = data.labels.classes.empty() ? joint(1, 1) + joint(1, 0)
                                                       : joint(0, 1) + joint(1, 1) + joint(2, 1);
        EXPECT_NEAR(scores.Row(row)[1], joint(1, 1) / all, 1e-4) << name;
      }
    }
  }
}

double Product(const Data& data, size_t one, size_t other) {
  double sum = 0;
  for (size_t at = data.features.starts[one]; at < data.features.starts[one + 1]; ++at) {
    sum += data.features.values[at] * data.At(other, data.features.indices[at]);
  }
  return sum;
}

double SquaredDistance(const Data& data, size_t one, size_t other) {
  return Product(data, one, one) + Product(data, other, other) - 2 * Product(data, one, other);
}

TEST(Knn, AgreesWithSortingAllRows) {
  Data data = Data(120, 150, 3).WithWeightsAndGaps();
  for (size_t at = 0; at < data.features.values.size(); ++at) {
    data.features.values[at] += 0.05 * std::sin(at);  // No two distances are equal.
  }
  for (const bool cosine : {true, false}) {
    const Block scores = data.Scores(cosine ? "knn(k=7)" : "knn(k=7, metric=euclidean)");
    for (size_t row = 0; row < 20; ++row) {
      std::vector<size_t> others(120);
      std::iota(others.begin(), others.end(), 0);
      std::ranges::sort(others, {}, [&](size_t other) {
        return cosine ? -Product(data, row, other) / std::sqrt(Product(data, other, other))
                      : SquaredDistance(data, row, other);
      });
      double yes = 0;
      double no = 0;
      for (size_t i = 0; i < 7; ++i) {
        yes += data.Weight(others[i], 2, 1);
        no += data.Weight(others[i], 2, 0);
      }
      EXPECT_NEAR(scores.Row(row)[2], yes / (yes + no), 1e-6);
    }
  }
}

TEST(Knn, RowsThatTieShareTheLastPlaces) {
  Data data(4, 1, 1);
  data.features = {.rows = 4, .columns = 1, .values = {0, 1, -1, 5}};
  data.labels.values.values = {1, 1, 0, 0};
  EXPECT_FLOAT_EQ(data.Scores("knn(k=2, metric=euclidean)").values[0], 0.75);
}

TEST(Svm, SolvesTwoPointsExactly) {
  // Each has the coefficient 1 / (1 - kernel), unless the cost caps it. The variance of the values
  // is 1, and so is the default gamma.
  Data data(3, 1, 1);
  data.features = {.rows = 3, .columns = 1, .values = {-std::sqrt(1.5F), 0, std::sqrt(1.5F)}};
  data.labels.values.values = {0, NAN, 1};
  EXPECT_THAT(data.Scores("svm(c=100, gamma=0.1)").values, Pointwise(FloatNear(1e-3), {-1, 0, 1}));
  const float capped = 0.5 * (1 - std::exp(-6));
  EXPECT_THAT(data.Scores("svm(c=0.5)").values,
              Pointwise(FloatNear(1e-5), {-capped, 0.0F, capped}));
}

TEST(Svm, AHardMarginHoldsEveryRowAndTouchesSome) {
  const Data data(90, 150, 12);
  const Block scores = data.Scores("svm(c=1e5)");
  for (size_t output = 0; output < 12; ++output) {
    float least = INFINITY;
    for (size_t row = 0; row < 90; ++row) {
      least = std::min(least, scores.Row(row)[output] * (data.Weight(row, output, 1) > 0 ? 1 : -1));
    }
    EXPECT_NEAR(least, 1, 2e-3);
  }
}

TEST(Svm, RefusesWhatItCannotDo) {
  const auto refusal = [](const Data& data) {
    return Make("svm").Fit({.blocks = {data.features.View()}, .labels = &data.labels}, {});
  };
  EXPECT_THAT(refusal(Data(10001, 1, 1)).ToString(), HasSubstr("at most 10,000 rows"));
  EXPECT_THAT(refusal(Data(50, 9, 1).WithWeightsAndGaps()).ToString(), HasSubstr("one weight"));
}

TEST(LinearSvm, ReachesTheOptimumWithWeightsAndGaps) {
  // There the weights are 2 * c times the sum of the rows, each with a 1 for the intercept, and
  // each times what it lacks to reach its margin.
  for (Data data : {Data(300, 12, 1), Data(900, 40, 20), Data(80, 200, 9), Data(80, 200, 20)}) {
    const Block scores = data.WithWeightsAndGaps().Scores("linear_svm(c=0.25, tolerance=1e-6)");
    for (size_t row = 0; row < 10; ++row) {
      const size_t output = row % scores.columns;
      double wanted = 0;
      for (size_t i = 0; i < scores.rows; ++i) {
        const float score = scores.Row(i)[output];
        const double pull = data.Weight(i, output, 1) * std::max(0.0F, 1 - score) -
                            data.Weight(i, output, 0) * std::max(0.0F, 1 + score);
        wanted += 0.5 * pull * (Product(data, row, i) + 1);
      }
      EXPECT_NEAR(scores.Row(row)[output], wanted, 0.01);
    }
  }
}

TEST(Perceptron, PutsTheRightClassFirst) {
  const Data data = Data(60, 400, 40).WithClasses();
  const Block scores = data.Scores("perceptron(epochs=60, weights=last)");
  for (size_t row = 0; row < 60; ++row) {
    EXPECT_EQ(scores.Row(row)[data.labels.classes[row]], std::ranges::max(scores.Row(row)));
  }
}

TEST(Perceptron, SeparatesWhatALineCan) {
  // Far more columns than rows, and more outputs than one strip.
  const Data data = Data(40, 400, 70).WithWeightsAndGaps();
  const Block scores = data.Scores("perceptron(epochs=60, weights=last)");
  for (size_t cell = 0; cell < scores.values.size(); ++cell) {
    const float label = data.labels.values.values[cell];
    ASSERT_TRUE(std::isnan(label) || (scores.values[cell] > 0) == (label == 1)) << cell;
  }
}

TEST(Perceptron, TheMeanHoldsHalfOfAStepTakenHalfway) {
  // Each of the two rows is a mistake when it comes, and moves the intercept by 0.05.
  Data data(2, 2, 1);
  data.features = {.rows = 2, .columns = 2, .values = {1, 0, 0, 1}};
  data.labels.values.values = {1, 0};
  const std::vector<float> scores = data.Scores("perceptron(epochs=1)").values;
  EXPECT_FLOAT_EQ(std::max(scores[0], -scores[1]), 1.025);
  EXPECT_FLOAT_EQ(std::min(scores[0], -scores[1]), 0.475);
}

TEST(Forest, AStumpTakesTheOneCleanSplit) {
  // On either side of 0, with the zeros of the column not stored.
  for (const float cut : {-2.5F, -0.5F, 0.5F, 2.5F}) {
    Data data(450, 1, 2);
    data.features = Block::Dense(450, 2);
    for (size_t row = 0; row < 450; ++row) {
      data.features.Row(row)[0] = row % 7;
      const float value = data.features.Row(row)[1] = row % 9 - 4.0F;
      data.labels.values.Row(row)[0] = value > cut;
      data.labels.values.Row(row)[1] = value < cut;
    }
    EXPECT_EQ(data.Scores("forest(trees=5, depth=1, columns=1)"), data.labels.values);
  }
}

TEST(Forest, ASmallNodeOfSparseRowsFindsItsCleanSplit) {
  Data data(900, 100, 1);
  for (size_t row = 0; row < 900; ++row)
    data.labels.values.values[row] = data.At(row, 1) > 0 && data.At(row, 2) > 0;
  EXPECT_EQ(data.Scores("forest(trees=5, depth=2, columns=1)"), data.labels.values);
}

TEST(Forest, AFullTreeKnowsTheRowsOfItsSample) {
  // A bootstrap sample holds 63% of the rows, and the rest are guessed.
  Data data(600, 300, 1);
  for (size_t row = 0; row < 600; ++row) data.labels.values.values[row] = row % 2;
  const Block scores = data.Scores("forest(trees=20)");
  double right = 0;
  for (size_t row = 0; row < 600; ++row)
    right += std::abs(scores.values[row] - (row + 1) % 2) / 600;
  EXPECT_NEAR(right, 1 - 0.5 / M_E, 0.02);
}

TEST(Forest, ALeafIsNoSmallerThanAsked) {
  const Block scores = Data(100, 30, 1).Scores("forest(trees=5, leaf=50)");
  EXPECT_THAT(scores.values, Each(scores.values[0]));
}

TEST(Classifiers, AnOutputThatNeverVariesIsAnsweredAsIs) {
  Data data(60, 40, 2);
  for (size_t cell = 0; cell < 120; ++cell) data.labels.values.values[cell] = cell % 2;
  for (const char* step : {"forest", "knn", "linear_svm", "perceptron", "svm", "naive_bayes",
                           "naive_bayes(model=bernoulli)", "naive_bayes(model=gaussian)"}) {
    const float cut = Make(step).step().can(MAITRE_GIVES_MARGINS) ? 0 : 0.5;
    Block answers = data.Scores(step);
    for (float& score : answers.values) score = score > cut;
    EXPECT_EQ(answers, data.labels.values) << step;
  }
}

TEST(Classifiers, TakeOneRowAndNoColumns) {
  for (const Data& data : {Data(1, 20, 1), Data(5, 0, 2)}) {
    for (const char* step : {"forest", "knn", "linear_svm", "perceptron", "svm", "naive_bayes",
                             "naive_bayes(model=bernoulli)", "naive_bayes(model=gaussian)"}) {
      EXPECT_EQ(data.Scores(step).rows, data.features.rows) << step;
    }
  }
}

}  // namespace
}  // namespace maitre
