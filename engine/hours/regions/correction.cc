#include "engine/hours/regions/correction.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/hours/regions/similarity.h"
#include "engine/records/week.h"

namespace maitre {
namespace {

constexpr std::array kOffsets = {-3, -2, -1, 1, 2, 3};
// These three were chosen on cities with altered hours. The last two are a prior for the share of
// the region's own model, and its weight in squared error, which is that of some 40 listings.
constexpr double kShiftPenalty = 3;
constexpr double kUsualOwnShare = 0.3;
constexpr double kOwnSharePenalty = 200;
// Bounds the time to fit and to answer. Any more listings still count in the other steps.
constexpr size_t kMaxInRidge = 600;
// The first two steps are linear, and can leave the range of a probability.
constexpr float kLeastProbability = 0.01;

using Shifts = Eigen::Matrix<double, kOffsets.size(), 1>;
using Gram = Eigen::Matrix<double, kOffsets.size(), kOffsets.size()>;

// How much likelier each nearby hour is than this one.
Shifts StepsFrom(absl::Span<const float> probabilities, int hour) {
  Shifts steps;
  for (size_t i = 0; i < kOffsets.size(); ++i)
    steps[i] =
        probabilities[(hour + kOffsets[i] + Week::kHours) % Week::kHours] - probabilities[hour];
  return steps;
}

void Shift(absl::Span<const float> from, const Shifts& shifts, absl::Span<float> to) {
  for (int hour = 0; hour < Week::kHours; ++hour)
    to[hour] = from[hour] + static_cast<float>(StepsFrom(from, hour).dot(shifts));
}

// An hour that is not known counts as predicted without error.
float Residual(float label, float probability) {
  return std::isnan(label) ? 0 : label - probability;
}

float Bounded(float probability) {
  return std::clamp(probability, kLeastProbability, 1 - kLeastProbability);
}

float LogOdds(float probability) { return std::log(probability / (1 - probability)); }
float Logistic(float log_odds) { return 1 / (1 + std::exp(-log_odds)); }

// The share of `own` in the blend with the least squared error.
float BestShare(const Block& corrected, const Block& own, const Block& weeks) {
  double agreement = kOwnSharePenalty * kUsualOwnShare;
  double spread = kOwnSharePenalty;
  for (size_t at = 0; at < weeks.values.size(); ++at) {
    if (std::isnan(weeks.values[at])) continue;
    const float start = Bounded(corrected.values[at]);
    agreement += (own.values[at] - start) * (weeks.values[at] - start);
    spread += std::pow(own.values[at] - start, 2);
  }
  return std::clamp<float>(agreement / spread, 0, 1);
}

// The factor on the log odds with the least log loss, by Newton's method from a prior of 1.
float BestSharpness(const Block& probabilities, const Block& weeks) {
  constexpr int kSteps = 4;
  constexpr double kPenalty = 100;
  std::vector<float> log_odds(probabilities.values.size());
  std::ranges::transform(probabilities.values, log_odds.begin(), LogOdds);
  float sharpness = 1;
  for (int step = 0; step < kSteps; ++step) {
    double slope = kPenalty * (1 - sharpness);
    double curvature = kPenalty;
    for (size_t at = 0; at < log_odds.size(); ++at) {
      if (std::isnan(weeks.values[at])) continue;
      const float fitted = Logistic(sharpness * log_odds[at]);
      slope += (weeks.values[at] - fitted) * log_odds[at];
      curvature += fitted * (1 - fitted) * log_odds[at] * log_odds[at];
    }
    sharpness = std::clamp<float>(sharpness + slope / curvature, 0.5, 2);
  }
  return sharpness;
}

}  // namespace

Block Correction::Fit(const Block& general, const Block* own, const Block& weeks) {
  Block held_out = FitRidge(general, FitShifts(general, weeks), weeks);
  own_share_ = own == nullptr ? 0 : BestShare(held_out, *own, weeks);
  Blend(absl::MakeSpan(held_out.values), own == nullptr ? absl::Span<const float>() : own->values);
  sharpness_ = BestSharpness(held_out, weeks);
  Sharpen(absl::MakeSpan(held_out.values));
  return held_out;
}

void Correction::Apply(absl::Span<float> probabilities, absl::Span<const float> own) const {
  ShiftAndAdd(probabilities);
  Blend(probabilities, own);
  Sharpen(probabilities);
}

Block Correction::FitShifts(const Block& general, const Block& weeks) {
  // Each restaurant's terms of the normal equations are kept, so that they can be left out.
  std::vector<Gram> grams(general.rows, Gram::Zero());
  std::vector<Shifts> targets(general.rows, Shifts::Zero());
  Gram gram = kShiftPenalty * Gram::Identity();
  Shifts target = Shifts::Zero();
  for (size_t i = 0; i < general.rows; ++i) {
    for (int hour = 0; hour < Week::kHours; ++hour) {
      const float label = weeks.Row(i)[hour];
      if (std::isnan(label)) continue;
      const Shifts steps = StepsFrom(general.Row(i), hour);
      grams[i] += steps * steps.transpose();
      targets[i] += steps * (label - general.Row(i)[hour]);
    }
    gram += grams[i];
    target += targets[i];
  }
  const Shifts shifts = gram.llt().solve(target);
  std::ranges::copy(shifts, shifts_.begin());
  Block held_out = general;
  for (size_t i = 0; i < general.rows; ++i)
    Shift(general.Row(i), Gram(gram - grams[i]).llt().solve(target - targets[i]), held_out.Row(i));
  return held_out;
}

Block Correction::FitRidge(const Block& general, const Block& shifted, const Block& weeks) {
  const size_t count = std::min<size_t>(general.rows, kMaxInRidge);
  const auto row_of = [&](size_t i) { return i * general.rows / count; };
  forecasts_ = weights_ = Block::Dense(count, Week::kHours);
  Eigen::MatrixXd kernel = kListingNoise * Eigen::MatrixXd::Identity(count, count);
  Eigen::MatrixXd residuals(count, Week::kHours);
  for (size_t i = 0; i < count; ++i) {
    std::ranges::copy(general.Row(row_of(i)), forecasts_.Row(i).begin());
    for (size_t j = 0; j <= i; ++j)
      kernel(i, j) += Similarity(forecasts_.Row(i), forecasts_.Row(j));
    for (int hour = 0; hour < Week::kHours; ++hour)
      residuals(i, hour) = Residual(weeks.Row(row_of(i))[hour], shifted.Row(row_of(i))[hour]);
  }
  const Eigen::MatrixXd inverse = kernel.llt().solve(Eigen::MatrixXd::Identity(count, count));
  const Eigen::MatrixXd weights = inverse * residuals;
  for (size_t i = 0; i < count; ++i) std::ranges::copy(weights.row(i), weights_.Row(i).begin());

  Block held_out = general;
  for (size_t row = 0, i = 0; row < general.rows; ++row) {
    if (i == count || row != row_of(i)) {
      ShiftAndAdd(held_out.Row(row));
      continue;
    }
    // What a ridge without this restaurant would predict has a closed form.
    for (int hour = 0; hour < Week::kHours; ++hour) {
      held_out.Row(row)[hour] = static_cast<float>(shifted.Row(row)[hour] + residuals(i, hour) -
                                                   weights(i, hour) / inverse(i, i));
    }
    ++i;
  }
  return held_out;
}

void Correction::ShiftAndAdd(absl::Span<float> probabilities) const {
  std::array<float, Week::kHours> sum;
  Shifts shifts;
  std::ranges::copy(shifts_, shifts.begin());
  Shift(probabilities, shifts, absl::MakeSpan(sum));
  for (size_t i = 0; i < forecasts_.rows; ++i) {
    const float similarity = Similarity(probabilities, forecasts_.Row(i));
    const absl::Span<const float> weights = weights_.Row(i);
    for (int hour = 0; hour < Week::kHours; ++hour) sum[hour] += similarity * weights[hour];
  }
  std::ranges::copy(sum, probabilities.begin());
}

void Correction::Blend(absl::Span<float> probabilities, absl::Span<const float> own) const {
  for (size_t at = 0; at < probabilities.size(); ++at) {
    float& probability = probabilities[at] = Bounded(probabilities[at]);
    if (!own.empty()) probability += own_share_ * (Bounded(own[at]) - probability);
  }
}

void Correction::Sharpen(absl::Span<float> probabilities) const {
  for (float& probability : probabilities)
    probability = Logistic(sharpness_ * LogOdds(probability));
}

}  // namespace maitre
