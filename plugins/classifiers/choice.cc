#include <Eigen/Cholesky>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/classifiers/classifiers.h"
#include "plugins/classifiers/linear_model.h"

namespace maitre::plugins {
namespace {

// Newton's method holds a matrix of features x features.
constexpr size_t kMostFeatures = 1000;
constexpr int kMostSteps = 50;
// Stop when a step would gain less than this share of the loss.
constexpr double kLeastGain = 1e-5;
// This many groups share each matrix product, as one group's would cost more to start than to do.
constexpr size_t kGroupsTogether = 32;

// The log loss of some choices at some weights, with its first two derivatives.
struct Slope {
  explicit Slope(Eigen::Index size)
      : gradient(Eigen::VectorXd::Zero(size)), curvature(Eigen::MatrixXd::Zero(size, size)) {}

  double loss = 0;
  Eigen::VectorXd gradient;
  Eigen::MatrixXd curvature;
};

// The choices in one output. A row with no label takes no part.
class Choices {
 public:
  Choices(const sdk::Call& call, uint32_t output)
      : call_(call),
        features_(Matrix::Zero(call.labels().rows, sdk::ColumnsOf(call.blocks()))),
        known_(features_.rows()),
        picks_(features_.rows()) {
    const MaitreLabels& labels = call.labels();
    for (uint32_t row = 0; row < labels.rows; ++row) {
      const size_t at = size_t{row} * labels.outputs + output;
      known_[row] = !std::isnan(labels.values[at]);
      picks_[row] = labels.values[at] == 1;
      sdk::ForEntries(call.blocks(), row,
                      [&](uint32_t column, float value) { features_(row, column) = value; });
      if (row == 0 || (labels.groups != nullptr && labels.groups[row] != labels.groups[row - 1]))
        starts_.push_back(row);
    }
    starts_.push_back(labels.rows);
  }

  // The likeliest weights, by Newton steps that are halved until they gain.
  Eigen::VectorXf Solve(double lambda) const {
    Eigen::VectorXd weights = Eigen::VectorXd::Zero(features_.cols());
    Slope here = At(weights, lambda);
    Eigen::VectorXd step = here.curvature.ldlt().solve(here.gradient);
    for (int i = 0; i < kMostSteps && step.dot(here.gradient) > kLeastGain * here.loss; ++i) {
      Slope there = At(weights - step, lambda);
      if (there.loss < here.loss) {
        weights -= step;
        here = std::move(there);
        step = here.curvature.ldlt().solve(here.gradient);
      } else {
        step /= 2;
      }
    }
    return weights.cast<float>();
  }

 private:
  Slope At(const Eigen::VectorXd& weights, double lambda) const {
    const size_t groups = starts_.size() - 1;
    const Eigen::VectorXf rounded = weights.cast<float>();
    std::vector<Slope> parts(std::min<size_t>(groups, 16), Slope(weights.size()));
    call_.ForEach(parts.size(), [&](size_t part) {
      const size_t end = groups * (part + 1) / parts.size();
      for (size_t group = groups * part / parts.size(); group < end; group += kGroupsTogether)
        AddGroups(group, std::min(end, group + kGroupsTogether), rounded, parts[part]);
    });
    Slope total(weights.size());
    total.loss = lambda / 2 * weights.squaredNorm();
    total.gradient = lambda * weights;
    total.curvature.diagonal().setConstant(lambda);
    for (const Slope& part : parts) {
      total.loss += part.loss;
      total.gradient += part.gradient;
      total.curvature += part.curvature;
    }
    return total;
  }

  void AddGroups(size_t begin, size_t end, const Eigen::VectorXf& weights, Slope& slope) const {
    const Eigen::Index first = starts_[begin];
    Matrix rows = features_.middleRows(first, starts_[end] - first);
    const auto picks = picks_.segment(first, rows.rows());
    Eigen::VectorXf all_scores = rows * weights;
    if (const float* offsets = call_.offsets())
      all_scores += Eigen::Map<const Eigen::VectorXf>(offsets + first, rows.rows());
    Eigen::VectorXf expected_picks = Eigen::VectorXf::Zero(rows.rows());
    Eigen::RowVectorXf mean(rows.cols());
    for (size_t group = begin; group < end; ++group) {
      const Eigen::Index at = starts_[group] - first;
      const Eigen::Index size = starts_[group + 1] - starts_[group];
      const float picked = picks.segment(at, size).sum();
      if (picked == 0) continue;
      auto scores = all_scores.segment(at, size);
      scores.array() -= scores.maxCoeff();
      auto chances = expected_picks.segment(at, size);
      chances = scores.array().exp() * known_.segment(first + at, size).array();
      const float total = chances.sum();
      chances /= total;
      slope.loss += picked * std::log(total) - picks.segment(at, size).dot(scores);
      mean.noalias() = chances.transpose().lazyProduct(rows.middleRows(at, size));
      rows.middleRows(at, size).rowwise() -= mean;
      chances *= picked;
    }
    slope.gradient -= Eigen::VectorXf(rows.transpose() * picks).cast<double>();
    const Matrix weighted = expected_picks.asDiagonal() * rows;
    slope.curvature += Matrix(weighted.transpose() * rows).cast<double>();
  }

  const sdk::Call& call_;
  Matrix features_;
  Eigen::VectorXf known_;
  Eigen::VectorXf picks_;
  std::vector<uint32_t> starts_;  // Of each group, then their end.
};

class Choice : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "choice",
        .kind = MAITRE_CLASSIFIER,
        .help = "A linear ranker of a few signals: a softmax over the rows that compete, or all.",
        .parameters = {sdk::Number("lambda", "1", 1e-6, 1e9,
                                   "The L2 penalty, against the summed log loss.")},
        .abilities = MAITRE_TAKES_OFFSETS,
    };
  }

  explicit Choice(const sdk::Settings& settings) : lambda_(settings.Number("lambda")) {}

  void Fit(const sdk::Call& call) override {
    const size_t features = sdk::ColumnsOf(call.blocks());
    if (features == 0 || features > kMostFeatures) {
      throw std::invalid_argument("it takes 1 to " + std::to_string(kMostFeatures) +
                                  " features; reduce them first, or use logistic");
    }
    Matrix weights(features, call.labels().outputs);
    for (uint32_t output = 0; output < weights.cols(); ++output)
      weights.col(output) = Choices(call, output).Solve(lambda_);
    model_ = LinearModel(weights, Eigen::RowVectorXf::Zero(weights.cols()));
  }

  void Apply(const sdk::Call& call) const override { model_.Score(call); }
  void Explain(const sdk::Call& call) const { model_.Explain(call); }
  void Transfer(sdk::State& state) override { state(model_); }

 private:
  float lambda_;
  LinearModel model_;
};

}  // namespace

const MaitreComponent* ChoiceComponent() { return sdk::Export<Choice>(); }

}  // namespace maitre::plugins
