#include "maitre/plugin.h"
#include "plugins/classifiers/classifiers.h"
#include "plugins/classifiers/descent.h"
#include "plugins/classifiers/linear_model.h"

namespace maitre::plugins {
namespace {

class LinearSvm : public LinearClassifier {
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
      : lambda_(0.5F / settings.Number("c")),
        tolerance_(settings.Number("tolerance")),
        iterations_(settings.Integer("iterations")) {}

  void Fit(const sdk::Call& call) override {
    Problem problem = Problem::Of(call.labels(), Loss::kHinge, lambda_, tolerance_, iterations_);
    // As in liblinear. On a few dozen rows it is also more accurate than a free intercept.
    problem.penalise_intercepts = true;
    const Solution solution = Minimise(call, call.blocks(), problem);
    model_ = LinearModel(solution.weights, solution.intercepts);
  }

 private:
  float lambda_;
  float tolerance_;
  int iterations_;
};

}  // namespace

const MaitreComponent* LinearSvmComponent() { return sdk::Export<LinearSvm>(); }

}  // namespace maitre::plugins
