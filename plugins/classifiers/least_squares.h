// The solvers that linear and kernel ridge regression share.
#pragma once

#include <string>
#include <vector>

#include "maitre/component.h"
#include "plugins/algebra/kernel.h"
#include "plugins/classifiers/linear_model.h"

namespace maitre::plugins {

// Fits ridge regression according to the parameters `lambda`, `rank`, `solver` and `bits`.
class LeastSquares {
 public:
  static std::vector<MaitreParameter> Parameters();

  explicit LeastSquares(const sdk::Settings& settings);

  // Fits the call's labels. `blocks` is the call's own blocks, which may be followed by more. An
  // exact fit also writes leave-one-out scores, if the call wants output.
  LinearModel Fit(const sdk::Call& call, Blocks blocks) const;

 private:
  // Whether to factorise the kernel of the rows, or else to iterate.
  bool IsExact(Blocks blocks) const;

  float lambda_;
  int rank_;
  std::string solver_;
  bool round_;
};

}  // namespace maitre::plugins
