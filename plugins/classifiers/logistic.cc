#include "maitre/plugin.h"
#include "plugins/classifiers/classifiers.h"
#include "plugins/classifiers/descent.h"
#include "plugins/classifiers/linear_model.h"

namespace maitre::plugins {
namespace {

class Logistic : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "logistic",
        .kind = MAITRE_CLASSIFIER,
        .help = "Logistic regression with an L2 penalty; multinomial on classes.",
        .parameters = {sdk::Number("lambda", "0.1", 1e-9, 1e9,
                                   "The penalty, against the summed log loss: 1 / C."),
                       sdk::Number("tolerance", "0.003", 1e-6, 1,
                                   "Stop at this share of the first gradient's size."),
                       sdk::Integer("iterations", "300", 1, 100000, "The most iterations.")},
        .abilities = MAITRE_GIVES_PROBABILITIES | MAITRE_TAKES_WEIGHTS,
    };
  }

  explicit Logistic(const sdk::Settings& settings)
      : lambda_(settings.Number("lambda")),
        tolerance_(settings.Number("tolerance")),
        iterations_(settings.Integer("iterations")) {}

  void Fit(const sdk::Call& call) override {
    const MaitreLabels& labels = call.labels();
    const Eigen::Map<const Matrix> values(labels.values, labels.rows, labels.outputs);
    loss_ = labels.classes != nullptr ? Loss::kSoftmax : Loss::kLogistic;
    Problem problem = {.loss = loss_,
                       .targets = values.array().isNaN().select(0, values),
                       .weights = (!values.array().isNaN()).cast<float>(),
                       .lambda = lambda_,
                       .tolerance = tolerance_,
                       .max_iterations = iterations_};
    if (labels.weights != nullptr) {
      problem.weights.array() *=
          Eigen::Map<const Matrix>(labels.weights, labels.rows, labels.outputs).array();
    }
    const Solution solution = Descend(call, problem);
    model_ = LinearModel(solution.weights, solution.intercepts);
  }

  void Apply(const sdk::Call& call) const override {
    Eigen::Map<Matrix> scores(model_.Score(call).data(), call.blocks().front().rows,
                              model_.outputs());
    ApplyLink(loss_, scores);
  }

  void Explain(const sdk::Call& call) const { model_.Explain(call); }
  void Transfer(sdk::State& state) override { state(loss_, model_); }

 private:
  float lambda_;
  float tolerance_;
  int iterations_;
  Loss loss_ = Loss::kLogistic;
  LinearModel model_;
};

}  // namespace

const MaitreComponent* LogisticComponent() { return sdk::Export<Logistic>(); }

}  // namespace maitre::plugins
