#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/dense.h"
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

// Rows that go through a fitted network at once.
constexpr size_t kRowsAtOnce = 64;

// One step of Adam, with decoupled decay.
struct Step {
  float rate;
  float bias_correction;  // Adam's bias correction for the second moment.
  float kept;             // Weight decay multiplies each weight by this.
};

MAITRE_VECTORISED void TakeStep(const Step step, size_t size, float* __restrict weights,
                                float* __restrict gradient, float* __restrict mean,
                                float* __restrict square) {
  const float correction = 1 / step.bias_correction;
  for (size_t i = 0; i < size; ++i) {
    mean[i] = 0.9F * mean[i] + 0.1F * gradient[i];
    square[i] = 0.99F * square[i] + 0.01F * gradient[i] * gradient[i] + 1e-20F;
    weights[i] =
        step.kept * weights[i] - step.rate * mean[i] / (std::sqrt(correction * square[i]) + 1e-8F);
    gradient[i] = 0;
  }
}

// Weights, with their gradient and Adam's running moments of it.
struct Parameters {
  // The first `drawn` rows are weights, which start at random and decay. The other rows are biases,
  // which start at zero.
  Parameters(size_t rows, size_t columns, size_t drawn, size_t inputs, Random& random)
      : decaying(drawn), weights(rows, columns), gradient(weights), mean(weights), square(weights) {
    const float spread = std::sqrt(3.0F / inputs);
    for (size_t row = 0; row < drawn; ++row) {
      for (float& weight : weights.view().Row(row)) weight = (random.Fraction() - 0.5F) * spread;
    }
  }

  // Takes one step, and resets the gradient to zero.
  void Learn(Step step) {
    const MatrixView all = weights.padded();
    const auto take = [&](size_t top, size_t end) {
      const size_t at = top * all.columns;
      TakeStep(step, end * all.columns - at, all.data + at, gradient.padded().data + at,
               mean.padded().data + at, square.padded().data + at);
    };
    take(0, decaying);
    step.kept = 1;
    take(decaying, all.rows);
  }

  size_t decaying;
  DenseMatrix weights;
  DenseMatrix gradient;
  DenseMatrix mean;
  DenseMatrix square;
};

// Views of a network's weights.
struct Layers {
  ConstMatrixView first;   // (features + 1) x width, with the biases last.
  ConstMatrixView second;  // outputs x width
  const float* biases;
};

// The forward pass, which sets `hidden` and the linear `scores`. The last column of `in` must be
// ones.
MAITRE_VECTORISED void Forward(const Layers layers, ConstMatrixView in, const MatrixView hidden,
                               const MatrixView scores) {
  SetZero(hidden);
  AddProduct(in, layers.first, hidden);
  for (size_t row = 0; row < in.rows; ++row) {
    const std::span<float> units = hidden.Row(row);
    for (float& unit : units) unit = std::max(unit, 0.0F);
    for (size_t i = 0; i < scores.columns; ++i)
      scores(row, i) =
          layers.biases[i] + Dot(units.data(), layers.second.Row(i).data(), units.size());
  }
}

// The backward pass of ReLU: the gradient is zero for each unit that was not active.
MAITRE_VECTORISED void BackThroughRelu(const MatrixView hidden, const MatrixView hidden_gradient) {
  for (size_t i = 0; i < hidden_gradient.rows * hidden_gradient.columns; ++i)
    hidden_gradient.data[i] = hidden.data[i] > 0 ? hidden_gradient.data[i] : 0;
}

// Copies some rows to the left of a dense matrix, and fills the next column with ones.
void Gather(Blocks blocks, std::span<const uint32_t> rows, MatrixView out) {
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
      float* cells = out.Row(i).data() + left;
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
  for (size_t i = 0; i < rows.size(); ++i) out(i, left) = 1;
}

// The mean and scale that standardise each feature, estimated from a sample of the rows.
struct Scaler {
  Scaler(Blocks blocks, size_t padded_columns) : means(padded_columns), scales(padded_columns, 1) {
    const uint32_t count = blocks.front().rows;
    const size_t columns = sdk::ColumnsOf(blocks);
    std::vector<uint32_t> rows(std::min<uint32_t>(count, 16384));
    for (size_t i = 0; i < rows.size(); ++i)
      rows[i] = rows.size() == count ? i : sdk::Scramble(i) % count;
    DenseMatrix sample(rows.size(), columns + 1);
    Gather(blocks, rows, sample.view());
    std::vector<double> sums(columns);
    std::vector<double> squares(columns);
    for (size_t row = 0; row < rows.size(); ++row) {
      for (size_t i = 0; i < columns; ++i) {
        const double shift = sample.view()(row, i) - sample.view()(0, i);
        sums[i] += shift;
        squares[i] += shift * shift;
      }
    }
    for (size_t i = 0; i < columns; ++i) {
      const double shift = sums[i] / rows.size();
      const double deviation = std::sqrt(std::max(0.0, squares[i] / rows.size() - shift * shift));
      means[i] = static_cast<float>(sample.view()(0, i) + shift);
      // A feature that is constant in training gets a scale of 0, so that it has no effect if it
      // varies later.
      scales[i] = deviation > 1e-6 ? static_cast<float>(1 / (deviation + 1e-2)) : 0;
    }
  }

  std::vector<float> means;
  std::vector<float> scales;
};

MAITRE_VECTORISED void Standardise(const float* __restrict means, const float* __restrict scales,
                                   const MatrixView rows) {
  for (size_t row = 0; row < rows.rows; ++row) {
    float* cells = rows.Row(row).data();
    for (size_t i = 0; i < rows.columns; ++i) cells[i] = (cells[i] - means[i]) * scales[i];
  }
}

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
    const Layers layers = {first.weights.view(), second.weights.view(), biases.weights.view().data};
    const size_t batch = std::min<size_t>(batch_, labels.rows);
    const size_t steps = std::max<size_t>(kMinSteps, epochs_ * labels.rows / batch);
    std::vector<uint32_t> order(labels.rows);
    std::iota(order.begin(), order.end(), 0);
    std::vector<uint32_t> rows(batch);
    DenseMatrix in(batch, columns + 1);
    DenseMatrix hidden(batch, width_);
    DenseMatrix hidden_gradient(batch, width_);
    Matrix out(batch, labels.outputs);
    const Scaler scaler(call.blocks(), in.padded().columns);
    for (size_t step = 0, at = 0; step < steps; ++step) {
      for (uint32_t& row : rows) {
        row = random.DrawInto(order, at);
        if (++at == order.size()) at = 0;
        __builtin_prefetch(labels.values + size_t{row} * labels.outputs);
      }
      Gather(call.blocks(), rows, in.view());
      Standardise(scaler.means.data(), scaler.scales.data(), in.padded());
      Forward(layers, in.view(), hidden.view(), ViewOf(out));
      ApplyLink(loss_, out);
      SubtractLabels(labels, rows, ViewOf(out), biases.gradient.view().data);

      SetZero(hidden_gradient.view());
      AddProduct(ViewOf(out), layers.second, hidden_gradient.view());
      BackThroughRelu(hidden.padded(), hidden_gradient.padded());
      AddProduct(ViewOf(out).Transposed(), hidden.view(), second.gradient.view());
      AddProduct(in.view().Transposed(), hidden_gradient.view(), first.gradient.view());
      const float rate =
          rate_ * std::min(1.0F, (step + 1.0F) / kWarmUpSteps) * (steps - step) / steps;
      const Step next = {rate, 1 - std::pow(0.99F, step + 1.0F), 1 - rate * decay_};
      for (Parameters* each : {&first, &second, &biases}) each->Learn(next);
      if (step % 256 == 0) call.ReportProgress(1.0 * step / steps);
    }
    Store(layers, scaler);
  }

  void Apply(const sdk::Call& call) const override {
    const size_t rows = call.blocks().front().rows;
    const MatrixView out = {call.WriteDense(rows, biases_.size()).data(), rows, biases_.size()};
    const Layers layers = {{first_.data(), first_.size() / width_, width_},
                           {second_.data(), out.columns, width_},
                           biases_.data()};
    call.ForEach((rows + kRowsAtOnce - 1) / kRowsAtOnce, [&](size_t i) {
      std::vector<uint32_t> some(std::min(kRowsAtOnce, rows - i * kRowsAtOnce));
      std::iota(some.begin(), some.end(), i * kRowsAtOnce);
      DenseMatrix in(some.size(), layers.first.rows);
      DenseMatrix hidden(some.size(), width_);
      Gather(call.blocks(), some, in.view());
      Forward(layers, in.view(), hidden.view(), out.Rows(some.front(), some.size()));
    });
    Eigen::Map<Matrix> scores(out.data, rows, out.columns);
    ApplyLink(loss_, scores);
  }

  void Transfer(sdk::State& state) override { state(loss_, first_, second_, biases_); }

 private:
  // Replaces the predictions for some rows by the gradient of their mean loss, and adds each
  // output's gradient to `sums`.
  static void SubtractLabels(const MaitreLabels& labels, std::span<const uint32_t> rows,
                             MatrixView predictions, float* sums) {
    const float share = 1.0F / rows.size();
    for (size_t i = 0; i < rows.size(); ++i) {
      for (size_t output = 0; output < labels.outputs; ++output) {
        const size_t at = size_t{rows[i]} * labels.outputs + output;
        const float label = std::isnan(labels.values[at]) ? 0 : labels.values[at];
        float& cell = predictions(i, output);
        sums[output] += cell = (cell - label) * WeightAt(labels, at) * share;
      }
    }
  }

  // Stores the fitted weights. The standardisation is folded into the first layer, so Apply needs
  // none.
  void Store(const Layers& layers, const Scaler& scaler) {
    first_.resize(layers.first.rows * width_);
    const std::span<float> shifts = std::span(first_).last(width_);
    for (size_t row = 0; row < layers.first.rows; ++row) {
      const float* weights = layers.first.Row(row).data();
      AddMultiple(scaler.scales[row], weights, std::span(first_).subspan(row * width_, width_));
      AddMultiple(-scaler.scales[row] * scaler.means[row], weights, shifts);
    }
    second_.resize(layers.second.rows * width_);
    Copy(layers.second, {second_.data(), layers.second.rows, width_});
    biases_.assign(layers.biases, layers.biases + layers.second.rows);
  }

  size_t width_;
  float epochs_;
  size_t batch_;
  float rate_;
  float decay_;
  Loss loss_ = Loss::kLogistic;
  std::vector<float> first_;  // These three are laid out as in Layers.
  std::vector<float> second_;
  std::vector<float> biases_;
};

}  // namespace

const MaitreComponent* NetworkComponent() { return sdk::Export<Network>(); }

}  // namespace maitre::plugins
