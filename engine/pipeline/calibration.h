#pragma once

#include <cmath>

#include "absl/types/span.h"

namespace maitre {

// Platt scaling: a logistic curve from scores to probabilities.
struct Calibration {
  // Fits the curve by maximum likelihood, to labels that are 1, 0, or NaN where unknown.
  static Calibration Fit(absl::Span<const float> scores, absl::Span<const float> labels);

  double slope = 1;
  double intercept = 0;

  float operator()(float score) const { return 1 / (1 + std::exp(-(slope * score + intercept))); }
};

}  // namespace maitre
