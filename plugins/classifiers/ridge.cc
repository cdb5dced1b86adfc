#include "maitre/plugin.h"
#include "plugins/classifiers/classifiers.h"
#include "plugins/classifiers/least_squares.h"

namespace maitre::plugins {
namespace {

class Ridge : public LinearClassifier {
 public:
  static sdk::Description Describe() {
    return {
        .name = "ridge",
        .kind = MAITRE_CLASSIFIER,
        .help = "Ridge regression: least squares with an L2 penalty, for all outputs in one solve.",
        .parameters = LeastSquares::Parameters(),
    };
  }

  explicit Ridge(const sdk::Settings& settings) : solver_(settings) {}

  void Fit(const sdk::Call& call) override { model_ = solver_.Fit(call, call.blocks()); }

 private:
  LeastSquares solver_;
};

}  // namespace

const MaitreComponent* RidgeComponent() { return sdk::Export<Ridge>(); }

}  // namespace maitre::plugins
