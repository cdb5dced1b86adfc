// The iterative solver of the linear classifiers: conjugate gradients on all outputs at once, so
// that each pass over the features serves every one of them.
#pragma once

#include "maitre/call.h"
#include "maitre/component.h"
#include "plugins/algebra/kernel.h"

namespace maitre::plugins {

enum class Loss {
  kSquared,   // Half the squared error.
  kLogistic,  // Log loss, of each output by itself.
  kSoftmax,   // Log loss, of outputs that are the classes of one choice.
  kHinge,     // Half the square of what a score lacks to reach 1 for a yes, or -1 for a no.
};

// Turns linear scores, a row for each example, into what a loss compares with the targets.
void ApplyLink(Loss loss, Eigen::Ref<Matrix> scores);

// Minimise the sum of weights * loss, plus lambda / 2 times the squared feature weights.
struct Problem {
  // With no weight on the labels that are unknown.
  static Problem Of(const MaitreLabels& labels, Loss loss, float lambda, float tolerance,
                    int max_iterations);

  Loss loss;
  Matrix targets;
  Matrix weights;  // Of each target. With kSoftmax, equal along a row.
  float lambda;
  float tolerance;  // Stop when the gradient has shrunk to this share of its first size.
  int max_iterations;
  // Whether an intercept counts as the weight of a feature that is always 1. Otherwise it is free.
  bool penalise_intercepts = false;
};

// The parameters that set a Problem's tolerance and max_iterations.
inline constexpr MaitreParameter kToleranceParameter =
    sdk::Number("tolerance", "0.003", 1e-6, 1, "Stop at this share of the first gradient's size.");
inline constexpr MaitreParameter kIterationsParameter =
    sdk::Integer("iterations", "300", 1, 100000, "The most iterations.");

struct Solution {
  Matrix weights;  // features x outputs
  Eigen::RowVectorXf intercepts;
};

// Solves the problem for these features.
Solution Descend(const sdk::Call& call, Blocks blocks, const Problem& problem);

}  // namespace maitre::plugins
