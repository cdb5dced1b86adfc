#pragma once

#include <span>
#include <vector>

#include "maitre/call.h"
#include "maitre/component.h"
#include "maitre/state.h"
#include "plugins/algebra/kernel.h"
#include "plugins/algebra/rounded.h"

namespace maitre::plugins {

// Scores that are linear in the features: (features * weights) * basis + intercepts. The basis lets
// many correlated outputs share a few columns of weights.
class LinearModel {
 public:
  LinearModel() = default;
  // With no basis, `weights` has a column for each output.
  LinearModel(const Matrix& weights, const Eigen::RowVectorXf& intercepts,
              const Matrix& basis = {});

  size_t outputs() const { return intercepts_.size(); }

  // Writes the call's output, and returns it for a link function to finish.
  std::span<float> Score(const sdk::Call& call, Blocks blocks) const;
  std::span<float> Score(const sdk::Call& call) const { return Score(call, call.blocks()); }

  // From now on keeps the weights of its first blocks, which are these, in 16 bits.
  void Round(Blocks blocks);

  // The weights of the last features, which must not be rounded, for a caller to change.
  Grid LastWeights(size_t count) {
    return {std::span(weights_).last(count * width()).data(), count, width()};
  }

  // Writes the output of MaitreComponent.explain.
  void Explain(const sdk::Call& call) const;

  void Transfer(sdk::State& state) { state(rounded_, weights_, basis_, intercepts_); }

 private:
  // out += blocks * weights.
  void Weigh(const sdk::Call& call, Blocks blocks, float* out) const;

  size_t width() const { return basis_.empty() ? outputs() : basis_.size() / outputs(); }

  RoundedMatrix rounded_;       // The first features x width
  std::vector<float> weights_;  // The other features x width
  std::vector<float> basis_;    // width x outputs
  std::vector<float> intercepts_;
};

// A classifier whose scores are those of the model that its Fit sets.
class LinearClassifier : public sdk::Component {
 public:
  void Apply(const sdk::Call& call) const override { model_.Score(call); }
  void Explain(const sdk::Call& call) const { model_.Explain(call); }
  void Transfer(sdk::State& state) override { state(model_); }

 protected:
  LinearModel model_;
};

}  // namespace maitre::plugins
