#include "maitre/plugin.h"
#include "plugins/classifiers/classifiers.h"
#include "plugins/classifiers/descent.h"
#include "plugins/classifiers/linear_model.h"

namespace maitre::plugins {
namespace {

class Logistic : public LinearClassifier {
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
      : lambda_(settings.Number("lambda")),
        tolerance_(settings.Number("tolerance")),
        iterations_(settings.Integer("iterations")) {}

  void Fit(const sdk::Call& call) override {
    const MaitreLabels& labels = call.labels();
    loss_ = labels.classes != nullptr ? Loss::kSoftmax : Loss::kLogistic;
    const Solution solution =
        Minimise(call, call.blocks(), Problem::Of(labels, loss_, lambda_, tolerance_, iterations_));
    model_ = LinearModel(solution.weights, solution.intercepts);
  }

  void Apply(const sdk::Call& call) const override {
    Eigen::Map<Matrix> scores(model_.Score(call).data(), call.blocks().front().rows,
                              model_.outputs());
    ApplyLink(loss_, scores);
  }

  void Transfer(sdk::State& state) override { state(loss_, model_); }

 private:
  float lambda_;
  float tolerance_;
  int iterations_;
  Loss loss_ = Loss::kLogistic;
};

}  // namespace

const MaitreComponent* LogisticComponent() { return sdk::Export<Logistic>(); }

}  // namespace maitre::plugins
