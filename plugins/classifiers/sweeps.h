// Coordinate descent on the dual of any loss but the softmax, for many outputs at once. A sweep
// settles each row's coefficients in turn, and costs one product with the kernel. Conjugate
// gradients take more steps as the rows grow in number, and this does not.
#pragma once

#include "maitre/call.h"
#include "plugins/algebra/kernel.h"
#include "plugins/classifiers/descent.h"

namespace maitre::plugins {

// Scores are kernel * coefficients + intercepts.
struct DualSolution {
  Matrix coefficients;  // rows x outputs
  Eigen::RowVectorXf intercepts;
  bool converged;  // On badly scaled features, it gives up early.
};

// `spread` is the rows' mean squared distance from their mean.
DualSolution Sweep(const sdk::Call& call, const Kernel& kernel, double spread,
                   const Problem& problem);

}  // namespace maitre::plugins
