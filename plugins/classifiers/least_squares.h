// The solvers that linear and kernel ridge regression share.
#pragma once

#include <string>
#include <vector>

#include "maitre/component.h"
#include "plugins/algebra/kernel.h"
#include "plugins/classifiers/linear_model.h"

namespace maitre::plugins {

// The parameters `lambda`, `rank`, `solver` and `bits`, and the fits that they describe.
class LeastSquares {
 public:
  static std::vector<MaitreParameter> Parameters();

  explicit LeastSquares(const sdk::Settings& settings);

  // A model of the call's labels, from these features of its rows, which start with the call's
  // own. An exact fit also writes leave-one-out scores, if the call wants them.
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
