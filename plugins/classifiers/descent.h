// The iterative solver of the linear classifiers: conjugate gradients on all outputs at once, so
// that each pass over the features serves every one of them.
#pragma once

#include "maitre/call.h"
#include "plugins/algebra/kernel.h"

namespace maitre::plugins {

enum class Loss {
  kSquared,   // Half the squared error.
  kLogistic,  // Log loss, of each output by itself.
  kSoftmax,   // Log loss, of outputs that are the classes of one choice.
};

// Turns linear scores, a row for each example, into what a loss compares with the targets.
void ApplyLink(Loss loss, Eigen::Ref<Matrix> scores);

// Minimise the sum of weights * loss, plus lambda / 2 times the squared feature weights.
struct Problem {
  Loss loss;
  Matrix targets;
  Matrix weights;  // Of each target. With kSoftmax, equal along a row.
  float lambda;
  float tolerance;  // Stop when the gradient has shrunk to this share of its first size.
  int max_iterations;
};

struct Solution {
  Matrix weights;  // features x outputs
  Eigen::RowVectorXf intercepts;
};

// Solves the problem for the call's blocks. The intercepts are not penalised.
Solution Descend(const sdk::Call& call, const Problem& problem);

}  // namespace maitre::plugins
