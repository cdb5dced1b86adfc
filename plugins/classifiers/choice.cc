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
constexpr size_t kMaxFeatures = 1000;
constexpr int kMaxSteps = 50;
// Stop when a step would gain less than this share of the loss.
constexpr double kMinGain = 1e-5;
// This many groups share each matrix product. One group is too small to repay the overhead of a
// product.
constexpr size_t kGroupsTogether = 32;

// The log loss of some choices at some weights, with its first two derivatives.
struct Derivatives {
  explicit Derivatives(Eigen::Index size)
      : gradient(Eigen::VectorXd::Zero(size)), hessian(Eigen::MatrixXd::Zero(size, size)) {}

  double loss = 0;
  Eigen::VectorXd gradient;
  Eigen::MatrixXd hessian;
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

  // Finds the weights of maximum likelihood by Newton's method. A step is halved until it lowers
  // the loss.
  Eigen::VectorXf Solve(double lambda) const {
    Eigen::VectorXd weights = Eigen::VectorXd::Zero(features_.cols());
    Derivatives here = At(weights, lambda);
    Eigen::VectorXd step = here.hessian.ldlt().solve(here.gradient);
    for (int i = 0; i < kMaxSteps && step.dot(here.gradient) > kMinGain * here.loss; ++i) {
      Derivatives there = At(weights - step, lambda);
      if (there.loss < here.loss) {
        weights -= step;
        here = std::move(there);
        step = here.hessian.ldlt().solve(here.gradient);
      } else {
        step /= 2;
      }
    }
    return weights.cast<float>();
  }

 private:
  Derivatives At(const Eigen::VectorXd& weights, double lambda) const {
    const size_t groups = starts_.size() - 1;
    const Eigen::VectorXf rounded = weights.cast<float>();
    std::vector<Derivatives> parts(std::min<size_t>(groups, 16), Derivatives(weights.size()));
    call_.ForEach(parts.size(), [&](size_t part) {
      const size_t end = groups * (part + 1) / parts.size();
      for (size_t group = groups * part / parts.size(); group < end; group += kGroupsTogether)
        AddGroups(group, std::min(end, group + kGroupsTogether), rounded, parts[part]);
    });
    Derivatives total(weights.size());
    total.loss = lambda / 2 * weights.squaredNorm();
    total.gradient = lambda * weights;
    total.hessian.diagonal().setConstant(lambda);
    for (const Derivatives& part : parts) {
      total.loss += part.loss;
      total.gradient += part.gradient;
      total.hessian += part.hessian;
    }
    return total;
  }

  void AddGroups(size_t begin, size_t end, const Eigen::VectorXf& weights,
                 Derivatives& sums) const {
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
      auto probabilities = expected_picks.segment(at, size);
      probabilities = scores.array().exp() * known_.segment(first + at, size).array();
      const float total = probabilities.sum();
      probabilities /= total;
      sums.loss += picked * std::log(total) - picks.segment(at, size).dot(scores);
      mean.noalias() = probabilities.transpose().lazyProduct(rows.middleRows(at, size));
      rows.middleRows(at, size).rowwise() -= mean;
      probabilities *= picked;
    }
    sums.gradient -= Eigen::VectorXf(rows.transpose() * picks).cast<double>();
    const Matrix weighted = expected_picks.asDiagonal() * rows;
    sums.hessian += Matrix(weighted.transpose() * rows).cast<double>();
  }

  const sdk::Call& call_;
  Matrix features_;
  Eigen::VectorXf known_;
  Eigen::VectorXf picks_;
  std::vector<uint32_t> starts_;  // The first row of each group, followed by the number of rows.
};

class Choice : public LinearClassifier {
 public:
  static sdk::Description Describe() {
    return {
        .name = "choice",
        .kind = MAITRE_CLASSIFIER,
        .help =
            "A linear ranker for a few features (conditional logit). It learns which row is chosen "
            "from each group of competing rows, or from all rows if there are no groups.",
        .parameters = {sdk::Number(
            "lambda", "1", 1e-6, 1e9,
            "The strength of the L2 penalty that is added to the summed log loss.")},
        .abilities = MAITRE_TAKES_OFFSETS,
    };
  }

  explicit Choice(const sdk::Settings& settings) : lambda_(settings.Number("lambda")) {}

  void Fit(const sdk::Call& call) override {
    const size_t features = sdk::ColumnsOf(call.blocks());
    if (features == 0 || features > kMaxFeatures) {
      throw std::invalid_argument("it takes 1 to " + std::to_string(kMaxFeatures) +
                                  " features; reduce them first, or use logistic");
    }
    Matrix weights(features, call.labels().outputs);
    for (uint32_t output = 0; output < weights.cols(); ++output)
      weights.col(output) = Choices(call, output).Solve(lambda_);
    model_ = LinearModel(weights, Eigen::RowVectorXf::Zero(weights.cols()));
  }

 private:
  float lambda_;
};

}  // namespace

const MaitreComponent* ChoiceComponent() { return sdk::Export<Choice>(); }

}  // namespace maitre::plugins
