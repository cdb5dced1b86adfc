#include "engine/pipeline/calibration.h"

#include <algorithm>

namespace maitre {

Calibration Calibration::Fit(absl::Span<const float> scores, absl::Span<const float> labels) {
  constexpr int kMaxSteps = 50;
  // A small L2 penalty, which keeps the slope finite when the scores separate the labels perfectly.
  constexpr double kPrior = 1e-2;

  double squares = 0;
  for (const double score : scores) squares += score * score / scores.size();
  const double slope_prior = kPrior * std::max(squares, 1e-12);

  // Newton's method. From a flat start the curvature is at its greatest, so steps do not overshoot.
  Calibration curve = {0, 0};
  for (int step = 0; step < kMaxSteps; ++step) {
    double by_slope = slope_prior * curve.slope;
    double by_intercept = kPrior * curve.intercept;
    double xx = slope_prior;
    double x = 0;
    double ones = kPrior;
    for (size_t i = 0; i < scores.size(); ++i) {
      if (std::isnan(labels[i])) continue;
      const double p = curve(scores[i]);
      const double curvature = p * (1 - p);
      by_slope += (p - labels[i]) * scores[i];
      by_intercept += p - labels[i];
      xx += curvature * scores[i] * scores[i];
      x += curvature * scores[i];
      ones += curvature;
    }
    const double determinant = xx * ones - x * x;
    const double slope_step = (ones * by_slope - x * by_intercept) / determinant;
    const double intercept_step = (xx * by_intercept - x * by_slope) / determinant;
    curve.slope -= slope_step;
    curve.intercept -= intercept_step;
    if (slope_step * by_slope + intercept_step * by_intercept < 1e-7 * scores.size()) break;
  }
  return curve;
}

}  // namespace maitre
