#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/label_weights.h"
#include "plugins/algebra/random.h"
#include "plugins/classifiers/classifiers.h"
#include "plugins/classifiers/linear_model.h"

namespace maitre::plugins {
namespace {

// The number of outputs that one task trains together, so that a feature's weights fill two cache
// lines. Classes are always trained all together.
constexpr size_t kStrip = 32;

// The intercept is updated like a constant feature whose square is this share of the rows' mean
// squared length.
constexpr double kInterceptShare = 0.05;

float InterceptRate(Blocks blocks) {
  double square = 0;
  for (const Moments& column : ColumnMoments(blocks)) square += column.square;
  return square > 0 ? kInterceptShare * square : 1;
}

// Replaces one row's scores, for the outputs from `first` on, by update steps: the multiple of the
// row to add to each output's weights. With classes, a mistake moves the right class up and the
// best wrong class down.
void ScoresToSteps(const MaitreLabels& labels, size_t row, size_t first, std::span<float> scores) {
  const size_t start = row * labels.outputs + first;
  if (labels.classes != nullptr) {
    const size_t right = labels.classes[row];
    const float own = std::exchange(scores[right], -INFINITY);
    float& rival = *std::ranges::max_element(scores);
    const float step = rival >= own ? WeightAt(labels, start + right) : 0;
    std::ranges::fill(scores, 0);
    rival = -step;
    scores[right] = step;
    return;
  }
  for (size_t i = 0; i < scores.size(); ++i) {
    const float step = (labels.values[start + i] == 1 ? 1 : -1) * WeightAt(labels, start + i);
    scores[i] = step * scores[i] > 0 ? 0 : step;
  }
}

class Perceptron : public LinearClassifier {
 public:
  static sdk::Description Describe() {
    return {
        .name = "perceptron",
        .kind = MAITRE_CLASSIFIER,
        .help =
            "The perceptron: a linear classifier that updates its weights on each row that it gets "
            "wrong.",
        .parameters = {sdk::Integer("epochs", "10", 1, 10000,
                                    "The number of passes over the shuffled rows."),
                       sdk::Choice("weights", "mean", "mean|last",
                                   "Whether to keep the mean of the weights over all steps (the "
                                   "averaged perceptron), or the last weights.")},
        .abilities = MAITRE_GIVES_MARGINS | MAITRE_TAKES_WEIGHTS,
    };
  }

  explicit Perceptron(const sdk::Settings& settings)
      : epochs_(settings.Integer("epochs")), average_(settings.Text("weights") == "mean") {}

  void Fit(const sdk::Call& call) override {
    const MaitreLabels& labels = call.labels();
    const float intercept_rate = InterceptRate(call.blocks());
    Matrix coefficients = Matrix::Zero(labels.rows, labels.outputs);
    const size_t strip = labels.classes != nullptr ? labels.outputs : kStrip;
    ForBatches(call, labels.outputs, strip, [&](size_t first, size_t width) {
      Train(call, first, width, intercept_rate, coefficients);
    });
    model_ = LinearModel(Kernel(call, call.blocks(), 0).Weights(coefficients),
                         intercept_rate * coefficients.colwise().sum());
  }

 private:
  // Trains `width` outputs from `first` on. It records their final weights as a coefficient for
  // each row.
  void Train(const sdk::Call& call, size_t first, size_t width, float intercept_rate,
             Matrix& coefficients) const {
    const MaitreLabels& labels = call.labels();
    std::vector<float> weights(sdk::ColumnsOf(call.blocks()) * width);
    std::vector<float> intercepts(width);
    std::vector<float> scores;
    std::vector<uint32_t> order(labels.rows);
    std::iota(order.begin(), order.end(), 0);
    Random random(call.seed(), 0);
    for (int epoch = 0; epoch < epochs_; ++epoch) {
      for (uint32_t turn = 0; turn < labels.rows; ++turn) {
        const size_t row = random.DrawInto(order, turn);
        // A step counts towards the mean for the share of the training that is still to come.
        const float kept = average_ ? 1 - (epoch + 1.0 * turn / labels.rows) / epochs_ : 1;
        scores = intercepts;
        AddRowProduct(call.blocks(), row, weights.data(), scores);
        ScoresToSteps(labels, row, first, scores);
        for (size_t i = 0; i < width; ++i) {
          const float step = scores[i];
          if (step == 0) continue;
          sdk::ForEntries(call.blocks(), row, [&](uint32_t column, float value) {
            weights[column * width + i] += step * value;
          });
          intercepts[i] += step * intercept_rate;
          coefficients(row, first + i) += step * kept;
        }
      }
      call.ReportProgress((first + width * (epoch + 1.0) / epochs_) / labels.outputs);
    }
  }

  int epochs_;
  bool average_;
};

}  // namespace

const MaitreComponent* PerceptronComponent() { return sdk::Export<Perceptron>(); }

}  // namespace maitre::plugins
