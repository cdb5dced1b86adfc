// The linear classifiers that minimise a loss with an L2 penalty.
#include "maitre/plugin.h"
#include "plugins/algebra/label_weights.h"
#include "plugins/classifiers/classifiers.h"
#include "plugins/classifiers/descent.h"
#include "plugins/classifiers/least_squares.h"
#include "plugins/classifiers/linear_model.h"

namespace maitre::plugins {
namespace {

constexpr MaitreParameter kToleranceParameter =
    sdk::Number("tolerance", "0.003", 1e-6, 1,
                "Stop when the gradient has shrunk to this share of its first size.");
constexpr MaitreParameter kIterationsParameter =
    sdk::Integer("iterations", "300", 1, 100000, "Stop after this many iterations at the latest.");

// A classifier that is fitted by iteration, and takes the two parameters above.
class IterativeClassifier : public LinearClassifier {
 protected:
  IterativeClassifier(const sdk::Settings& settings, float lambda)
      : lambda_(lambda),
        tolerance_(settings.Number("tolerance")),
        iterations_(settings.Integer("iterations")) {}

  // Unknown labels get a weight of zero.
  void FitTo(const sdk::Call& call, Loss loss, bool penalise_intercepts) {
    const MaitreLabels& labels = call.labels();
    const Matrix shape = Matrix::Zero(labels.rows, labels.outputs);
    Problem problem = {loss, shape, shape, lambda_, tolerance_, iterations_, penalise_intercepts};
    for (Eigen::Index at = 0; at < shape.size(); ++at) {
      problem.targets.data()[at] = std::isnan(labels.values[at]) ? 0 : labels.values[at];
      problem.weights.data()[at] = WeightAt(labels, at);
    }
    const Solution solution = Minimise(call, call.blocks(), problem);
    model_ = LinearModel(solution.weights, solution.intercepts);
  }

 private:
  float lambda_;
  float tolerance_;
  int iterations_;
};

class Logistic : public IterativeClassifier {
 public:
  static sdk::Description Describe() {
    return {
        .name = "logistic",
        .kind = MAITRE_CLASSIFIER,
        .help =
            "Logistic regression with an L2 penalty. It is multinomial when the labels are "
            "classes.",
        .parameters = {sdk::Number("lambda", "0.1", 1e-9, 1e9,
                                   "The strength of the L2 penalty that is added to the summed log "
                                   "loss. It equals 1 / C in liblinear."),
                       kToleranceParameter, kIterationsParameter},
        .abilities = MAITRE_GIVES_PROBABILITIES | MAITRE_TAKES_WEIGHTS,
    };
  }

  explicit Logistic(const sdk::Settings& settings)
      : IterativeClassifier(settings, settings.Number("lambda")) {}

  void Fit(const sdk::Call& call) override {
    loss_ = call.labels().classes != nullptr ? Loss::kSoftmax : Loss::kLogistic;
    FitTo(call, loss_, /*penalise_intercepts=*/false);
  }

  void Apply(const sdk::Call& call) const override {
    Eigen::Map<Matrix> scores(model_.Score(call).data(), call.blocks().front().rows,
                              model_.outputs());
    ApplyLink(loss_, scores);
  }

  void Transfer(sdk::State& state) override { state(loss_, model_); }

 private:
  Loss loss_ = Loss::kLogistic;
};

class LinearSvm : public IterativeClassifier {
 public:
  static sdk::Description Describe() {
    return {
        .name = "linear_svm",
        .kind = MAITRE_CLASSIFIER,
        .help = "A linear support vector machine with the squared hinge loss.",
        .parameters = {sdk::Number(
                           "c", "1", 1e-9, 1e9,
                           "The cost of a margin violation. A higher value regularises less."),
                       kToleranceParameter, kIterationsParameter},
        .abilities = MAITRE_GIVES_MARGINS | MAITRE_TAKES_WEIGHTS,
    };
  }

  explicit LinearSvm(const sdk::Settings& settings)
      : IterativeClassifier(settings, 0.5F / settings.Number("c")) {}

  // liblinear penalises the intercept too. On a few dozen rows that is also more accurate.
  void Fit(const sdk::Call& call) override {
    FitTo(call, Loss::kHinge, /*penalise_intercepts=*/true);
  }
};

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

const MaitreComponent* LinearSvmComponent() { return sdk::Export<LinearSvm>(); }
const MaitreComponent* LogisticComponent() { return sdk::Export<Logistic>(); }
const MaitreComponent* RidgeComponent() { return sdk::Export<Ridge>(); }

}  // namespace maitre::plugins
