#include <cmath>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/stored_rows.h"
#include "plugins/classifiers/classifiers.h"
#include "plugins/classifiers/least_squares.h"

namespace maitre::plugins {
namespace {

// With fewer features than this, a few iterations are quicker than any factorisation by rows.
constexpr size_t kFewFeatures = 64;

class Ridge : public LinearClassifier {
 public:
  static sdk::Description Describe() {
    return {
        .name = "ridge",
        .kind = MAITRE_CLASSIFIER,
        .help = "Least squares with an L2 penalty, for all outputs in one solve.",
        .parameters = LeastSquares::Parameters("1"),
    };
  }

  explicit Ridge(const sdk::Settings& settings) : solver_(settings) {}

  void Fit(const sdk::Call& call) override {
    const bool narrow = sdk::ColumnsOf(call.blocks()) <= kFewFeatures;
    model_ = solver_.IsExact(call, narrow) ? solver_.FitExactly(call)
                                           : solver_.FitIteratively(call, solver_.lambda());
  }

 private:
  LeastSquares solver_;
};

class KernelRidge : public sdk::Component {
 public:
  static sdk::Description Describe() {
    std::vector<MaitreParameter> parameters = LeastSquares::Parameters("0.1");
    parameters.push_back(
        sdk::Number("gamma", "0.3", 1e-9, 1e3, "The kernel is exp(-gamma * squared distance)."));
    return {
        .name = "kernel_ridge",
        .kind = MAITRE_CLASSIFIER,
        .help = "Ridge regression with a Gaussian kernel. The iterative solver fits its tangent.",
        .parameters = parameters,
    };
  }

  explicit KernelRidge(const sdk::Settings& settings)
      : solver_(settings), gamma_(settings.Number("gamma")) {}

  void Fit(const sdk::Call& call) override {
    if (!solver_.IsExact(call)) {
      model_ = solver_.FitIteratively(call, TangentLambda(call));
      return;
    }
    Matrix kernel = Kernel(call, call.blocks(), 0).Form();
    const Eigen::RowVectorXf squares = kernel.diagonal();
    call.ForRanges(kernel.rows(), [&](size_t begin, size_t end) {
      for (size_t row = begin; row < end; ++row) {
        kernel.row(row) =
            (gamma_ * ((2 * kernel.row(row) - squares).array() - squares[row])).max(-60).exp();
      }
    });
    model_ = solver_.FitKernel(call, std::move(kernel));
    training_ = StoredRows(call.blocks());
  }

  void Apply(const sdk::Call& call) const override {
    if (training_.size() == 0) {
      model_.Score(call);
      return;
    }
    const size_t outputs = model_.outputs();
    const std::span<float> out = call.WriteDense(call.blocks().front().rows, outputs);
    const Eigen::Map<const Eigen::ArrayXf> squares(training_.squares().data(), training_.size());
    call.ForRanges(call.blocks().front().rows, [&](size_t begin, size_t end) {
      Eigen::ArrayXf kernel(training_.size());
      for (size_t row = begin; row < end; ++row) {
        const float square =
            training_.Compare(call.blocks(), row, {kernel.data(), training_.size()});
        kernel = (gamma_ * (2 * kernel - squares - square)).max(-60).exp();
        model_.ScoreRow({nullptr, kernel.data(), training_.size()},
                        out.subspan(row * outputs, outputs));
      }
    });
  }

  void Transfer(sdk::State& state) override { state(model_, training_); }

 private:
  // In many dimensions all rows are about equally far apart, so between different rows the kernel
  // is close to its tangent at that distance: a linear kernel. What it has over the tangent between
  // a row and itself acts as more penalty.
  float TangentLambda(const sdk::Call& call) const {
    const double distance = std::min(2 * gamma_ * SpreadOf(call.blocks()), 10.0);
    const double slope = 2 * gamma_ * std::exp(-distance);
    return (solver_.lambda() + 1 - std::exp(-distance) * (1 + distance)) / slope;
  }

  LeastSquares solver_;
  float gamma_;
  LinearModel model_;
  StoredRows training_;  // Empty if the model is linear in the features themselves.
};

}  // namespace

const MaitreComponent* KernelRidgeComponent() { return sdk::Export<KernelRidge>(); }
const MaitreComponent* RidgeComponent() { return sdk::Export<Ridge>(); }

}  // namespace maitre::plugins
