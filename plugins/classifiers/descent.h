// The iterative solver of the linear classifiers: conjugate gradients on all outputs at once, so
// that each pass over the features serves every one of them.
#pragma once

#include "maitre/call.h"
#include "plugins/algebra/kernel.h"

namespace maitre::plugins {

enum class Loss {
  kSquared,   // Half the squared error.
  kLogistic,  // Log loss, with each output a separate yes or no.
  kSoftmax,   // Log loss, with the outputs as mutually exclusive classes.
  kHinge,     // Half the squared hinge loss.
};

// Applies the loss's link function (sigmoid, softmax or none) to linear scores, in place.
void ApplyLink(Loss loss, Eigen::Ref<Matrix> scores);

// Minimise the sum of weights * loss, plus lambda / 2 times the squared feature weights.
struct Problem {
  Loss loss;
  Matrix targets;
  Matrix weights;  // The weight of each target. With kSoftmax, a row's weights are all equal.
  float lambda;
  float tolerance;  // Stop when the gradient has shrunk to this share of its first size.
  int max_iterations;
  // Whether the penalty also applies to the intercepts, as if they were the weights of a feature
  // that is always 1.
  bool penalise_intercepts = false;
};

struct Solution {
  Matrix weights;  // features x outputs
  Eigen::RowVectorXf intercepts;
};

// Solves the problem for these features.
Solution Minimise(const sdk::Call& call, Blocks blocks, const Problem& problem);

}  // namespace maitre::plugins
