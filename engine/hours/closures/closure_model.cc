#include "engine/hours/closures/closure_model.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "maitre/hash.h"

namespace maitre {
namespace {

constexpr size_t kMinOfEachKind = 10;
// Chosen by cross-validation. More passes change the scores by under 1%.
constexpr float kRidgePenalty = 2;
constexpr int kRidgePasses = 6;
// A ridge's score is a change in probability. This brings its weight near 1, as the prior expects.
constexpr float kScoreScale = 5;
constexpr int kNewtonSteps = 25;
// The least probability if the newest review firmly reports a closure. Of the restaurants with
// under five reviews and such a report, 80% were marked as closed.
constexpr float kLastWordProbability = 0.8;

uint64_t HashOf(absl::string_view id) { return sdk::Hash({id.data(), id.size()}); }

double Logistic(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

}  // namespace

float RaiseSuspicion(float suspicion, float closed_probability) {
  // Suspicion is a log likelihood ratio. About one listing in 20 is wrong, which turns the odds of
  // a closure into the same unit.
  constexpr double kRightPerWrong = 20;
  constexpr double kOrdinaryOdds = kLikelyClosed / (1 - kLikelyClosed);
  const double odds = closed_probability / std::max(1e-4, 1.0 - closed_probability);
  if (odds <= kOrdinaryOdds) return suspicion;
  return std::log(std::exp(double{suspicion}) + kRightPerWrong * (odds - kOrdinaryOdds));
}

bool CanLearnClosures(size_t closed, size_t all) {
  return closed >= kMinOfEachKind && all - closed >= kMinOfEachKind;
}

void ClosureModel::Fit(absl::Span<const ClosureExample> examples) {
  const size_t closed = std::ranges::count_if(
      examples, [](const ClosureExample& each) { return each.business->closed_for_good(); });
  if (!CanLearnClosures(closed, examples.size())) return;
  for (const ClosureExample& example : examples)
    trained_on_.push_back(HashOf(example.business->business_id()));
  FitRidges(examples);
  std::ranges::sort(trained_on_);
  FitSilence(examples);
  FitWeights(examples);
}

// Coordinate descent on the dual, for all folds at once. trained_on_ is still in the order of the
// examples.
void ClosureModel::FitRidges(absl::Span<const ClosureExample> examples) {
  PerFold closed = {};
  PerFold counts = {};
  for (size_t i = 0; i < examples.size(); ++i) {
    for (size_t fold = 0; fold < kFolds; ++fold) {
      if (trained_on_[i] % kFolds == fold) continue;
      closed[fold] += examples[i].business->closed_for_good();
      ++counts[fold];
    }
  }
  ridges_.assign(ClosureSigns::kColumns, {});
  std::vector<PerFold> duals(examples.size());
  std::vector<uint32_t> order(examples.size());
  std::iota(order.begin(), order.end(), 0);
  for (int pass = 0; pass < kRidgePasses; ++pass) {
    std::ranges::sort(order, {}, [&](uint32_t i) { return sdk::Combine(pass, i); });
    for (const uint32_t i : order) {
      const auto& [business, signs] = examples[i];
      float curvature = kRidgePenalty;
      for (const ClosureSigns::Term& term : signs.terms) curvature += term.value * term.value;
      const PerFold scores = Scores(signs);
      PerFold steps = {};
      for (size_t fold = 0; fold < kFolds; ++fold) {
        if (trained_on_[i] % kFolds == fold) continue;
        const float target = business->closed_for_good() - closed[fold] / counts[fold];
        steps[fold] = (target - scores[fold] - kRidgePenalty * duals[i][fold]) / curvature;
        duals[i][fold] += steps[fold];
      }
      for (const auto [column, value] : signs.terms) {
        for (size_t fold = 0; fold < kFolds; ++fold) ridges_[column][fold] += steps[fold] * value;
      }
    }
  }
}

void ClosureModel::FitSilence(absl::Span<const ClosureExample> examples) {
  std::vector<int32_t> last_days;
  for (const ClosureExample& example : examples) {
    if (example.signs.dates) last_days.push_back(example.signs.dates->last);
  }
  if (last_days.empty()) return;
  // The very newest dates could be mistakes, far in the future.
  std::ranges::sort(last_days);
  today_ = last_days[(last_days.size() - 1) * 99 / 100];
  for (const auto& [business, signs] : examples) {
    if (!signs.dates) continue;
    const Silence silence = SilenceOf(*signs.dates, signs.review_count);
    for (size_t i = 0; i < silence.size(); ++i) usual_silence_[i] += silence[i] / last_days.size();
  }
}

// Newton's method, with a prior of variance 1 on each weight.
void ClosureModel::FitWeights(absl::Span<const ClosureExample> examples) {
  using Vector = Eigen::Matrix<double, kFeatureCount, 1>;
  using Matrix = Eigen::Matrix<double, kFeatureCount, kFeatureCount>;
  const auto as_vector = [](const Features& features) {
    Vector vector;
    std::ranges::copy(features, vector.begin());
    return vector;
  };
  std::vector<Vector> rows;
  rows.reserve(examples.size());
  for (const auto& [business, signs] : examples)
    rows.push_back(as_vector(FeaturesOf(business->business_id(), signs)));
  const Vector prior = as_vector(kPrior);
  Vector weights = Vector::Zero();
  for (int step = 0; step < kNewtonSteps; ++step) {
    Vector slope = prior - weights;
    Matrix curvature = Matrix::Identity();
    for (size_t i = 0; i < rows.size(); ++i) {
      const double fitted = Logistic(rows[i].dot(weights));
      slope += (examples[i].business->closed_for_good() - fitted) * rows[i];
      curvature += fitted * (1 - fitted) * rows[i] * rows[i].transpose();
    }
    // A long step could overshoot where the classes are almost separable.
    const Vector change = curvature.llt().solve(slope);
    weights += change / std::max(1.0, change.norm());
  }
  std::ranges::copy(weights, weights_.begin());
}

std::optional<float> ClosureModel::Probability(absl::string_view business_id,
                                               const ClosureSigns& signs) const {
  if (signs.review_count == 0 || (!fitted() && signs.reports == 0)) return std::nullopt;
  const Features features = FeaturesOf(business_id, signs);
  const float probability =
      Logistic(std::inner_product(features.begin(), features.end(), weights_.begin(), 0.0));
  return signs.reviews_since == 0U ? std::max(probability, kLastWordProbability) : probability;
}

bool ClosureModel::TrainedOn(absl::string_view business_id) const {
  return std::ranges::binary_search(trained_on_, HashOf(business_id));
}

ClosureModel::PerFold ClosureModel::Scores(const ClosureSigns& signs) const {
  PerFold scores = {};
  if (ridges_.size() != ClosureSigns::kColumns) return scores;
  for (const auto [column, value] : signs.terms) {
    for (size_t fold = 0; fold < kFolds; ++fold) scores[fold] += ridges_[column][fold] * value;
  }
  return scores;
}

ClosureModel::Silence ClosureModel::SilenceOf(const ClosureSigns::Dates& dates,
                                              uint32_t review_count) const {
  constexpr float kMonth = 30;
  const float days = std::max(0, today_ - dates.last);
  // The three months keep a few reviews in one week from seeming a high rate.
  const float reviews_per_day = review_count / (dates.last - dates.first + 3 * kMonth);
  return {std::log1p(days / kMonth), std::log1p(days * reviews_per_day)};
}

ClosureModel::Features ClosureModel::FeaturesOf(absl::string_view business_id,
                                                const ClosureSigns& signs) const {
  const PerFold scores = Scores(signs);
  Features features = {};
  features[kConstant] = 1;
  features[kScore] =
      kScoreScale * (TrainedOn(business_id)
                         ? scores[HashOf(business_id) % kFolds]
                         : std::accumulate(scores.begin(), scores.end(), 0.0F) / kFolds);
  features[kReviews] = std::log1p(signs.review_count);
  features[kReports] = std::log1p(signs.reports);
  features[kShortReports] = std::log1p(signs.short_reports);
  if (signs.reviews_since) features[kLastWord] = 1 / std::sqrt(1.0F + *signs.reviews_since);
  if (signs.dates) {
    const Silence silence = SilenceOf(*signs.dates, signs.review_count);
    features[kSilentMonths] = silence[0] - usual_silence_[0];
    features[kMissingReviews] = silence[1] - usual_silence_[1];
  }
  return features;
}

}  // namespace maitre
