// Dual coordinate descent for many outputs at once, with any loss but the softmax. A sweep updates
// each row's coefficients in turn, and costs one product with the kernel. Unlike conjugate
// gradients, it needs no more sweeps as the rows grow in number.
#pragma once

#include "maitre/call.h"
#include "plugins/algebra/kernel.h"
#include "plugins/classifiers/descent.h"

namespace maitre::plugins {

// Scores are kernel * coefficients + intercepts.
struct DualSolution {
  Matrix coefficients;  // rows x outputs
  Eigen::RowVectorXf intercepts;
  bool converged;  // False if it gave up, as it does on badly scaled features.
};

// `variance` is the rows' mean squared distance from their mean.
DualSolution SolveDual(const sdk::Call& call, const Kernel& kernel, double variance,
                       const Problem& problem);

}  // namespace maitre::plugins
