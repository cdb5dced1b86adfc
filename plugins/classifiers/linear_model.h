#pragma once

#include <span>
#include <vector>

#include "maitre/call.h"
#include "maitre/component.h"
#include "maitre/state.h"
#include "plugins/algebra/bfloat16_matrix.h"
#include "plugins/algebra/kernel.h"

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

  // Converts the weights of these blocks, which are the model's first, to 16 bits.
  void Round(Blocks blocks);

  // A writable view of the weights of the last `count` features, which must not have been rounded.
  Eigen::Map<Matrix> LastWeights(size_t count) {
    return Matrix::Map(std::span(weights_).last(count * width()).data(), count, width());
  }

  // Writes the output of MaitreComponent.explain.
  void Explain(const sdk::Call& call) const;

  void Transfer(sdk::State& state) { state(rounded_, weights_, basis_, intercepts_); }

 private:
  // out += blocks * weights.
  void Weigh(const sdk::Call& call, Blocks blocks, float* out) const;

  size_t width() const { return basis_.empty() ? outputs() : basis_.size() / outputs(); }

  Bfloat16Matrix rounded_;      // The weights of the rounded features, which come first.
  std::vector<float> weights_;  // The weights of the other features. Each has width() values.
  std::vector<float> basis_;    // width x outputs
  std::vector<float> intercepts_;
};

// The base of classifiers whose output is that of a LinearModel. A subclass's Fit sets `model_`.
class LinearClassifier : public sdk::Component {
 public:
  void Apply(const sdk::Call& call) const override { model_.Score(call); }
  void Explain(const sdk::Call& call) const { model_.Explain(call); }
  void Transfer(sdk::State& state) override { state(model_); }

 protected:
  LinearModel model_;
};

}  // namespace maitre::plugins
