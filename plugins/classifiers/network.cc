#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/label_weights.h"
#include "plugins/algebra/random.h"
#include "plugins/algebra/vectorised.h"
#include "plugins/classifiers/classifiers.h"
#include "plugins/classifiers/descent.h"

namespace maitre::plugins {
namespace {

constexpr size_t kMaxFeatures = 4096;
constexpr size_t kWarmUpSteps = 30;
// Small data gets more epochs than asked for, or the weights would hardly leave their start.
constexpr size_t kMinSteps = 300;

// One step of Adam, with decoupled decay.
struct Step {
  float rate;
  float bias_correction;  // Adam's bias correction for the second moment.
  float kept;             // Weight decay multiplies each weight by this.
};

MAITRE_VECTORISED void TakeStep(const Step step, size_t size, float* __restrict weights,
                                const float* __restrict gradient, float* __restrict mean,
                                float* __restrict square) {
  const float correction = 1 / step.bias_correction;
  for (size_t i = 0; i < size; ++i) {
    mean[i] = 0.9F * mean[i] + 0.1F * gradient[i];
    square[i] = 0.99F * square[i] + 0.01F * gradient[i] * gradient[i] + 1e-20F;
    weights[i] =
        step.kept * weights[i] - step.rate * mean[i] / (std::sqrt(correction * square[i]) + 1e-8F);
  }
}

// Weights, with their gradient and Adam's running moments of it.
struct Parameters {
  // The first `drawn` rows are weights, which start at random and decay. The other rows are biases,
  // which start at zero.
  Parameters(size_t rows, size_t columns, size_t drawn, size_t inputs, Random& random)
      : decaying(drawn * columns),
        weights(Matrix::Zero(rows, columns)),
        gradient(weights),
        mean(weights),
        square(weights) {
    const float spread = std::sqrt(3.0F / inputs);
    for (float& weight : std::span(weights.data(), decaying))
      weight = (random.Fraction() - 0.5F) * spread;
  }

  // Takes one step against the gradient.
  void Learn(Step step) {
    const auto take = [&](size_t at, size_t end) {
      TakeStep(step, end - at, weights.data() + at, gradient.data() + at, mean.data() + at,
               square.data() + at);
    };
    take(0, decaying);
    step.kept = 1;
    take(decaying, weights.size());
  }

  size_t decaying;  // The number of values that are weights rather than biases.
  Matrix weights;
  Matrix gradient;
  Matrix mean;
  Matrix square;
};

// The rest of the forward pass, for one row. It applies ReLU to the hidden units in place, and sets
// the linear scores. `second` holds outputs x hidden units.
MAITRE_VECTORISED void ScoreHidden(std::span<float> units, const float* second, const float* biases,
                                   std::span<float> scores) {
  for (float& unit : units) unit = std::max(unit, 0.0F);
  for (size_t i = 0; i < scores.size(); ++i)
    scores[i] = biases[i] + Dot(units.data(), second + i * units.size(), units.size());
}

// The backward pass of ReLU: the gradient is zero for each unit that was not active.
MAITRE_VECTORISED void BackThroughRelu(const float* hidden, std::span<float> gradient) {
  for (size_t i = 0; i < gradient.size(); ++i) gradient[i] = hidden[i] > 0 ? gradient[i] : 0;
}

// Copies some rows to a dense matrix, and fills its last column with ones.
void Gather(Blocks blocks, std::span<const uint32_t> rows, Matrix& out) {
  std::vector<sdk::BlockRow> found(rows.size());
  size_t left = 0;
  for (const MaitreBlock& block : blocks) {
    // The rows are scattered in memory. Prefetching them all first lets their cache misses overlap.
    for (size_t i = 0; i < rows.size(); ++i) {
      const sdk::BlockRow row = found[i] = sdk::RowOf(block, rows[i]);
      __builtin_prefetch(row.indices != nullptr
                             ? row.indices
                             : static_cast<const void*>(row.values + row.size / 2));
      __builtin_prefetch(row.values);
      __builtin_prefetch(row.values + row.size);
    }
    for (size_t i = 0; i < rows.size(); ++i) {
      const sdk::BlockRow row = found[i];
      float* cells = out.row(i).data() + left;
      if (block.starts == nullptr) {
        std::copy_n(row.values, row.size, cells);
        continue;
      }
      std::fill_n(cells, block.columns, 0);
      for (size_t entry = 0; entry < row.size; ++entry)
        cells[row.indices[entry]] = row.values[entry];
    }
    left += block.columns;
  }
  out.col(left).setOnes();
}

// The mean and scale that standardise each column that Gather fills, estimated from a sample of the
// rows. The column of ones stays as it is.
struct Scaler {
  explicit Scaler(Blocks blocks) {
    const uint32_t count = blocks.front().rows;
    std::vector<uint32_t> rows(std::min<uint32_t>(count, 16384));
    for (size_t i = 0; i < rows.size(); ++i)
      rows[i] = rows.size() == count ? i : sdk::Scramble(i) % count;
    Matrix sample(rows.size(), sdk::ColumnsOf(blocks) + 1);
    Gather(blocks, rows, sample);
    means = sample.row(0);
    sample.rowwise() -= means;  // Now the variance of a constant column is exactly 0.
    scales.resize(means.size());
    const MaitreBlock block = BlockOf(sample);
    for (size_t i = 0; const Moments& column : ColumnMoments({&block, 1})) {
      const double deviation = std::sqrt(column.variance());
      means[i] += column.mean;
      // A feature that is constant in training gets a scale of 0, so that it has no effect if it
      // varies later.
      scales[i++] = deviation > 1e-6 ? 1 / (deviation + 1e-2) : 0;
    }
    means.tail(1).setZero();
    scales.tail(1).setOnes();
  }

  Eigen::RowVectorXf means;
  Eigen::RowVectorXf scales;
};

class Network : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "network",
        .kind = MAITRE_CLASSIFIER,
        .help = "A neural network with one hidden layer, for up to 4,096 features.",
        .parameters =
            {sdk::Integer("hidden", "64", 1, 4096, "The width of the hidden layer."),
             sdk::Number("epochs", "3", 0.01, 10000,
                         "The number of passes over the training rows."),
             sdk::Integer("batch", "256", 1, 65536, "The number of rows in a minibatch."),
             sdk::Number("rate", "0.003", 1e-6, 1,
                         "The initial learning rate, which falls linearly to 0."),
             sdk::Number(
                 "decay", "0.1", 0, 10,
                 "Weight decay: each step shrinks the weights by this times the learning rate.")},
        .abilities = MAITRE_GIVES_PROBABILITIES | MAITRE_TAKES_WEIGHTS,
    };
  }

  explicit Network(const sdk::Settings& settings)
      : width_(settings.Integer("hidden")),
        epochs_(settings.Number("epochs")),
        batch_(settings.Integer("batch")),
        rate_(settings.Number("rate")),
        decay_(settings.Number("decay")) {}

  void Fit(const sdk::Call& call) override {
    const MaitreLabels& labels = call.labels();
    const size_t columns = sdk::ColumnsOf(call.blocks());
    if (columns == 0 || columns > kMaxFeatures)
      throw std::invalid_argument("it takes 1 to 4,096 features; reduce them with lsi or chi2");
    loss_ = labels.classes != nullptr ? Loss::kSoftmax : Loss::kLogistic;

    Random random(call.seed(), 0);
    Parameters first(columns + 1, width_, columns, columns, random);
    Parameters second(labels.outputs, width_, labels.outputs, width_, random);
    Parameters biases(1, labels.outputs, 0, 1, random);
    const size_t batch = std::min<size_t>(batch_, labels.rows);
    const size_t steps = std::max<size_t>(kMinSteps, epochs_ * labels.rows / batch);
    std::vector<uint32_t> order(labels.rows);
    std::iota(order.begin(), order.end(), 0);
    std::vector<uint32_t> rows(batch);
    Matrix in(batch, columns + 1);
    Matrix hidden(batch, width_);
    Matrix hidden_gradient(batch, width_);
    Matrix out(batch, labels.outputs);
    const Scaler scaler(call.blocks());
    for (size_t step = 0, at = 0; step < steps; ++step) {
      for (uint32_t& row : rows) {
        row = random.DrawInto(order, at);
        if (++at == order.size()) at = 0;
        __builtin_prefetch(labels.values + size_t{row} * labels.outputs);
      }
      Gather(call.blocks(), rows, in);
      in = (in.rowwise() - scaler.means) * scaler.scales.asDiagonal();
      hidden.noalias() = in * first.weights;
      for (size_t i = 0; i < batch; ++i)
        ScoreHidden(RowSpan(hidden, i), second.weights.data(), biases.weights.data(),
                    RowSpan(out, i));
      ApplyLink(loss_, out);
      SubtractLabels(labels, rows, out);

      hidden_gradient.noalias() = out * second.weights;
      BackThroughRelu(hidden.data(), {hidden_gradient.data(), batch * width_});
      biases.gradient = out.colwise().sum();
      second.gradient.noalias() = out.transpose() * hidden;
      first.gradient.noalias() = in.transpose() * hidden_gradient;
      const float rate =
          rate_ * std::min(1.0F, (step + 1.0F) / kWarmUpSteps) * (steps - step) / steps;
      const Step next = {rate, 1 - std::pow(0.99F, step + 1.0F), 1 - rate * decay_};
      for (Parameters* each : {&first, &second, &biases}) each->Learn(next);
      if (step % 256 == 0) call.ReportProgress(1.0 * step / steps);
    }
    // The standardisation is folded into the first layer, so Apply needs none.
    first.weights = scaler.scales.asDiagonal() * first.weights;
    first.weights.row(columns) -= scaler.means * first.weights;
    for (const auto& [from, to] :
         {std::pair{&first, &first_}, {&second, &second_}, {&biases, &biases_}})
      to->assign(from->weights.data(), from->weights.data() + from->weights.size());
  }

  void Apply(const sdk::Call& call) const override {
    const size_t rows = call.blocks().front().rows;
    Eigen::Map<Matrix> scores(call.WriteDense(rows, biases_.size()).data(), rows, biases_.size());
    call.ForRanges(rows, [&](size_t begin, size_t end) {
      std::vector<float> units;
      for (size_t row = begin; row < end; ++row) {
        units.assign(first_.end() - width_, first_.end());
        AddRowProduct(call.blocks(), row, first_.data(), units);
        ScoreHidden(units, second_.data(), biases_.data(), RowSpan(scores, row));
      }
    });
    ApplyLink(loss_, scores);
  }

  void Transfer(sdk::State& state) override { state(loss_, first_, second_, biases_); }

 private:
  // Replaces the predictions for some rows by the gradient of their mean loss.
  static void SubtractLabels(const MaitreLabels& labels, std::span<const uint32_t> rows,
                             Matrix& predictions) {
    const float share = 1.0F / rows.size();
    for (size_t i = 0; i < rows.size(); ++i) {
      for (size_t output = 0; output < labels.outputs; ++output) {
        const size_t at = size_t{rows[i]} * labels.outputs + output;
        const float label = std::isnan(labels.values[at]) ? 0 : labels.values[at];
        float& cell = predictions(i, output);
        cell = (cell - label) * WeightAt(labels, at) * share;
      }
    }
  }

  size_t width_;
  float epochs_;
  size_t batch_;
  float rate_;
  float decay_;
  Loss loss_ = Loss::kLogistic;
  std::vector<float> first_;   // (features + 1) x width, with the biases last.
  std::vector<float> second_;  // outputs x width
  std::vector<float> biases_;
};

}  // namespace

const MaitreComponent* NetworkComponent() { return sdk::Export<Network>(); }

}  // namespace maitre::plugins
