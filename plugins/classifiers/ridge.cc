#include "maitre/plugin.h"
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
    model_ = solver_.IsExact(call, narrow)
                 ? solver_.FitExactly(call)
                 : solver_.FitIteratively(call, call.blocks(), solver_.lambda());
  }

 private:
  LeastSquares solver_;
};

}  // namespace

const MaitreComponent* RidgeComponent() { return sdk::Export<Ridge>(); }

}  // namespace maitre::plugins
