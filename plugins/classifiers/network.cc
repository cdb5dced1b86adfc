#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/random.h"
#include "plugins/classifiers/classifiers.h"
#include "plugins/classifiers/descent.h"

namespace maitre::plugins {
namespace {

constexpr size_t kMaxFeatures = 4096;
constexpr size_t kWarmUpSteps = 30;
// Small data gets more epochs than asked for, or the weights would hardly leave their start.
constexpr size_t kFewestSteps = 300;

// A layer's weights, with its biases as the last row, and Adam's running moments of their gradient.
struct Layer {
  Layer(Eigen::Index inputs, Eigen::Index outputs, Random& random)
      : weights(Matrix::Zero(inputs + 1, outputs)),
        mean(weights),
        square(weights),
        gradient(weights) {
    const float spread = std::sqrt(3.0F / std::max<Eigen::Index>(inputs, 1));
    for (Eigen::Index i = 0; i < inputs * outputs; ++i)
      weights.data()[i] = (random.Fraction() - 0.5F) * spread;
  }

  auto slopes() { return weights.topRows(weights.rows() - 1); }

  void Forward(const Matrix& in, Matrix& out) {
    out = weights.bottomRows<1>().replicate(in.rows(), 1);
    out.noalias() += in * slopes();
  }

  // One step of Adam with decoupled decay, from the loss's gradient at this layer's output.
  void Learn(const Matrix& in, const Matrix& blame, size_t step, float rate, float decay) {
    gradient.topRows(in.cols()).noalias() = in.transpose() * blame;
    gradient.bottomRows<1>().noalias() = Eigen::RowVectorXf::Ones(blame.rows()) * blame;
    mean = 0.9F * mean + 0.1F * gradient;
    square = 0.99F * square.array() + 0.01F * gradient.array().square() + 1e-20F;
    const float warmth = 1 - std::pow(0.99F, step + 1.0F);
    slopes() *= 1 - rate * decay;
    weights.array() -= rate * mean.array() / ((square.array() / warmth).sqrt() + 1e-8F);
  }

  Matrix weights;
  Matrix mean;
  Matrix square;
  Matrix gradient;
};

class Network : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "network",
        .kind = MAITRE_CLASSIFIER,
        .help = "A neural network with one hidden layer, for up to 4,096 features.",
        .parameters = {sdk::Integer("hidden", "64", 1, 4096, "The width of the hidden layer."),
                       sdk::Number("epochs", "3", 0.01, 10000, "Passes over the training rows."),
                       sdk::Integer("batch", "256", 1, 65536, "The rows in one step."),
                       sdk::Number("rate", "0.003", 1e-6, 1,
                                   "The first learning rate, which falls to 0."),
                       sdk::Number("decay", "0.1", 0, 10,
                                   "How fast weights shrink, against the rate.")},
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
    const Problem problem = Problem::Of(labels, loss_, 0, 0, 0);
    const auto [means, scales] = Standardise(call.blocks());

    Random random(call.seed(), 0);
    Layer first(columns, width_, random);
    Layer second(width_, labels.outputs, random);
    const size_t batch = std::min<size_t>(batch_, labels.rows);
    const size_t steps = std::max<size_t>(kFewestSteps, epochs_ * labels.rows / batch);
    std::vector<uint32_t> order(labels.rows);
    std::iota(order.begin(), order.end(), 0);
    std::vector<uint32_t> rows(batch);
    Matrix in(batch, columns);
    Matrix hidden, out, blame;
    for (size_t step = 0, at = 0; step < steps; ++step) {
      for (uint32_t& row : rows) {
        std::swap(order[at], order[at + random.Below(order.size() - at)]);
        row = order[at];
        at = (at + 1) % order.size();
      }
      Gather(call.blocks(), rows, in);
      in = (in.rowwise() - means).array().rowwise() * scales.array();
      first.Forward(in, hidden);
      hidden = hidden.cwiseMax(0);
      second.Forward(hidden, out);
      ApplyLink(loss_, out);

      out = (out - problem.targets(rows, Eigen::all))
                .cwiseProduct(problem.weights(rows, Eigen::all)) /
            batch;
      blame.noalias() = out * second.slopes().transpose();
      blame.array() *= (hidden.array() * 1e30F).min(1);  // 1 where a unit fired, in vector code.
      const float rate =
          rate_ * std::min(1.0F, (step + 1.0F) / kWarmUpSteps) * (steps - step) / steps;
      second.Learn(hidden, out, step, rate, decay_);
      first.Learn(in, blame, step, rate, decay_);
      if (step % 256 == 0) call.ReportProgress(1.0 * step / steps);
    }

    // The first layer takes the standardising into its own weights.
    first.slopes() = scales.asDiagonal() * first.slopes();
    first.weights.bottomRows<1>() -= means * first.slopes();
    first_.assign(first.weights.data(), first.weights.data() + first.weights.size());
    second_.assign(second.weights.data(), second.weights.data() + second.weights.size());
  }

  void Apply(const sdk::Call& call) const override {
    const size_t rows = call.blocks().front().rows;
    const size_t outputs = second_.size() / (width_ + 1);
    const std::span<float> out = call.WriteDense(rows, outputs);
    call.ForRanges(rows, [&](size_t begin, size_t end) {
      Eigen::ArrayXf hidden(width_);
      for (size_t row = begin; row < end; ++row) {
        std::copy(first_.end() - width_, first_.end(), hidden.data());
        const float* weights = first_.data();
        for (const MaitreBlock& block : call.blocks()) {
          AddRowProduct(sdk::RowOf(block, row), weights, {hidden.data(), width_});
          weights += block.columns * width_;
        }
        hidden = hidden.max(0);
        std::copy(second_.end() - outputs, second_.end(), &out[row * outputs]);
        AddRowProduct({nullptr, hidden.data(), width_}, second_.data(),
                      out.subspan(row * outputs, outputs));
      }
    });
    Eigen::Map<Matrix> scores(out.data(), rows, outputs);
    ApplyLink(loss_, scores);
  }

  void Transfer(sdk::State& state) override { state(loss_, first_, second_); }

 private:
  // Copies some rows into a dense matrix.
  static void Gather(Blocks blocks, std::span<const uint32_t> rows, Matrix& out) {
    Eigen::Index left = 0;
    for (const MaitreBlock& block : blocks) {
      for (size_t i = 0; i < rows.size(); ++i) {
        const sdk::BlockRow row = sdk::RowOf(block, rows[i]);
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
  }

  // Each feature's mean, and what scales it to a deviation of about 1, from a sample of the rows.
  static std::pair<Eigen::RowVectorXf, Eigen::RowVectorXf> Standardise(Blocks blocks) {
    const uint32_t count = blocks.front().rows;
    std::vector<uint32_t> rows(std::min<uint32_t>(count, 16384));
    for (size_t i = 0; i < rows.size(); ++i)
      rows[i] = rows.size() == count ? i : sdk::Scramble(i) % count;
    Matrix sample(rows.size(), sdk::ColumnsOf(blocks));
    Gather(blocks, rows, sample);
    const Eigen::RowVectorXf means = sample.colwise().mean();
    const Eigen::RowVectorXf deviations =
        (sample.rowwise() - means).colwise().norm() / std::sqrt(rows.size());
    // A feature that never varied has taught nothing, and must not matter once it does.
    return {means, (deviations.array() > 1e-6F).select((deviations.array() + 1e-2F).inverse(), 0)};
  }

  size_t width_;
  float epochs_;
  size_t batch_;
  float rate_;
  float decay_;
  Loss loss_ = Loss::kLogistic;
  std::vector<float> first_;   // (features + 1) x width
  std::vector<float> second_;  // (width + 1) x outputs
};

}  // namespace

const MaitreComponent* NetworkComponent() { return sdk::Export<Network>(); }

}  // namespace maitre::plugins
