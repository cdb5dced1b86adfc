// The solvers that linear and kernel ridge regression share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "maitre/component.h"
#include "plugins/algebra/kernel.h"
#include "plugins/classifiers/linear_model.h"

namespace maitre::plugins {

// The parameters `lambda`, `rank` and `solver`, and the fits that they describe.
class LeastSquares {
 public:
  static std::vector<MaitreParameter> Parameters(const char* default_lambda);

  explicit LeastSquares(const sdk::Settings& settings);

  float lambda() const { return lambda_; }

  // Whether to factorise the kernel of the call's rows, or else to iterate. `cheap` says that
  // iterating would be quicker even though the kernel fits in memory.
  bool IsExact(const sdk::Call& call, bool cheap = false) const;

  // Each gives a model of the call's labels. An exact fit also writes leave-one-out scores, if the
  // call wants them.
  LinearModel FitExactly(const sdk::Call& call) const;
  LinearModel FitIteratively(const sdk::Call& call, Blocks blocks, float lambda) const;
  // The features of this model are a row's kernel values with the training rows.
  LinearModel FitKernel(const sdk::Call& call, Symmetric kernel) const;

 private:
  float lambda_;
  int rank_;
  std::string solver_;
};

}  // namespace maitre::plugins
