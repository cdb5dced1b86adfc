// Coordinate descent on the dual of the logistic and hinge losses, for many outputs at once. A
// sweep settles each row's coefficients in turn, and costs one product with the kernel. On text it
// gains as much as several steps of conjugate gradients.
#pragma once

#include "maitre/call.h"
#include "plugins/algebra/symmetric.h"
#include "plugins/classifiers/descent.h"

namespace maitre::plugins {

// Scores are kernel * coefficients + intercepts.
struct DualSolution {
  Matrix coefficients;  // rows x outputs
  Eigen::RowVectorXf intercepts;
  bool converged;  // On badly scaled features, it gives up early.
};

// `spread` is the rows' mean squared distance from their mean.
DualSolution Sweep(const sdk::Call& call, const Symmetric& kernel, double spread,
                   const Problem& problem);

}  // namespace maitre::plugins
