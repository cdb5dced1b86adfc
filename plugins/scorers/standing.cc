#include <Eigen/IterativeLinearSolvers>
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/scorers/biases.h"
#include "plugins/scorers/scorers.h"

namespace maitre::plugins {
namespace {

// The usual variance of residuals, in stars squared. Each user's variance is shrunk toward it, as
// if by kVarianceShrink more ratings.
constexpr float kUsualVariance = 1.5;
constexpr float kVarianceShrink = 3;
constexpr size_t kRegularRatings = 5;

// The variance of one user's residuals, as a multiple of the usual.
float RelativeVariance(std::span<const float> residuals) {
  float squares = 0;
  for (const float residual : residuals) squares += residual * residual;
  return (squares / kUsualVariance + kVarianceShrink) / (residuals.size() + kVarianceShrink);
}

// Ridge regression of sums[i] / weights[i] on the features of restaurant i, which weighs
// weights[i].
std::vector<float> Regress(const sdk::Call& call, const std::vector<float>& sums,
                           const std::vector<float>& weights, float lambda) {
  const int rows = sums.size();
  const int columns = sdk::ColumnsOf(call.blocks());
  if (columns == 0) return {};
  std::vector<Eigen::Triplet<float>> entries;
  Eigen::VectorXf targets = Eigen::VectorXf::Zero(rows + columns);
  for (int row = 0; row < rows; ++row) {
    if (weights[row] == 0) continue;
    const float root = std::sqrt(weights[row]);
    targets[row] = sums[row] / root;
    sdk::ForEntries(call.blocks(), row, [&](uint32_t column, float value) {
      entries.emplace_back(row, column, root * value);
    });
  }
  for (int column = 0; column < columns; ++column)
    entries.emplace_back(rows + column, column, std::sqrt(lambda));
  Eigen::SparseMatrix<float> system(rows + columns, columns);
  system.setFromTriplets(entries.begin(), entries.end());
  Eigen::LeastSquaresConjugateGradient<Eigen::SparseMatrix<float>> solver(system);
  const Eigen::VectorXf solution = solver.setTolerance(0.01).setMaxIterations(50).solve(targets);
  return {solution.begin(), solution.end()};
}

class Standing : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "standing",
        .kind = MAITRE_SCORER,
        .help =
            "Scores how well a restaurant is rated, giving more weight to reviewers who have many "
            "ratings and rate consistently. It also predicts that score from the restaurant's "
            "features, and scores how generous the user is.",
        .parameters = Biases::Parameters(
            {sdk::Number("lambda", "40", 1e-3, 1e9,
                         "The L2 penalty of the regression on the restaurant's features."),
             sdk::Number(
                 "practice", "3", 0, 1e6,
                 "A user with this many ratings gets half the weight of one with very many."),
             Biases::FollowParameter()}),
        .abilities = MAITRE_NEEDS_FEATURES,
    };
  }

  explicit Standing(const sdk::Settings& settings)
      : biases_(settings, Biases::Scale::kLiking),
        lambda_(settings.Number("lambda")),
        practice_(settings.Number("practice")) {
    biases_.Follow(settings);
  }

  void Fit(const sdk::Call& call) override {
    const Ratings ratings = call.ratings();
    const uint32_t count = call.restaurant_count();
    biases_.Fit(ratings, count);
    std::vector<float> trust;
    std::vector<float> visits(count, kRegularRatings);
    regulars_shares_.resize(count);
    ForUsers(ratings, [&](Ratings history) {
      const float experience = history.size() / (history.size() + practice_);
      trust.insert(trust.end(), history.size(),
                   2 * experience / RelativeVariance(biases_.Residuals(history)));
      for (const MaitreRating& rating : history) {
        visits[rating.restaurant] += 1;
        regulars_shares_[rating.restaurant] += history.size() >= kRegularRatings;
      }
    });
    for (uint32_t i = 0; i < count; ++i) regulars_shares_[i] /= visits[i];
    biases_.Fit(ratings, count, trust);

    const std::vector<float> residuals = biases_.Residuals(ratings);
    std::vector<float> sums(count);
    std::vector<float> weights(count);
    for (size_t i = 0; i < ratings.size(); ++i) {
      const uint32_t restaurant = ratings[i].restaurant;
      sums[restaurant] += trust[i] * (residuals[i] + biases_.restaurants()[restaurant]);
      weights[restaurant] += trust[i];
    }
    weights_ = Regress(call, sums, weights, lambda_);
    for (uint32_t i = 0; i < count; ++i) expected_.push_back(Expected(call, i));
  }

  void Apply(const sdk::Call& call) const override {
    const Ratings history = call.ratings();
    const size_t count = call.candidate_count();
    float* const out = call.WriteDense(kSignals.size(), count).data();
    const auto signal = [&](size_t i) {
      return Eigen::Map<Eigen::ArrayXf>(out + i * count, count);
    };
    biases_.WriteRestaurants(call, signal(0).data());
    WriteSignal(call, expected_, signal(1).data(),
                [&](uint32_t restaurant) { return Expected(call, restaurant); });
    WriteSignal(call, regulars_shares_, signal(2).data());
    signal(3) = signal(0) * (std::sqrt(RelativeVariance(biases_.Residuals(history))) - 1);
    signal(4) = biases_.User(history);
    signal(5) = 1.0F / (1 + history.size());
  }

  void Transfer(sdk::State& state) override {
    state(biases_, weights_, expected_, regulars_shares_);
  }
  std::string ColumnName(uint32_t signal) const override { return kSignals[signal]; }

 private:
  static constexpr std::array kSignals = {"standing",
                                          "standing by features",
                                          "regulars' share",
                                          "standing by user's spread",
                                          "user's readiness to like",
                                          "user's newness"};

  float Expected(const sdk::Call& call, uint32_t restaurant) const {
    float sum = 0;
    sdk::ForEntries(call.blocks(), restaurant,
                    [&](uint32_t column, float value) { sum += weights_[column] * value; });
    return sum;
  }

  Biases biases_;
  float lambda_;
  float practice_;
  std::vector<float> weights_;
  std::vector<float> expected_;  // Of the restaurants known in training.
  std::vector<float> regulars_shares_;
};

}  // namespace

const MaitreComponent* StandingComponent() { return sdk::Export<Standing>(); }

}  // namespace maitre::plugins
