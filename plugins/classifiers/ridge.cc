#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/classifiers/classifiers.h"
#include "plugins/classifiers/descent.h"
#include "plugins/classifiers/linear_model.h"

namespace maitre::plugins {
namespace {

// With fewer features than this, a few iterations are quicker than any factorisation by rows.
constexpr size_t kFewFeatures = 64;
// On tf-idf, scores at this tolerance are within 0.005 of the exact ones.
constexpr float kTolerance = 0.003;
constexpr int kMaxIterations = 200;

// Labels as deviations from their means.
struct Targets {
  Eigen::RowVectorXf means;
  Matrix deviations;

  Eigen::MatrixXf Covariance() const {
    return deviations.transpose() * deviations / deviations.rows();
  }
};

// All outputs share one solve, so none may have a gap. An unknown label becomes its expected value
// given the row's known ones, under a normal distribution fitted to the labels.
Targets Complete(const MaitreLabels& labels) {
  const Eigen::Map<const Matrix> values(labels.values, labels.rows, labels.outputs);
  const Matrix known = (!values.array().isNaN()).cast<float>();
  Targets targets = {.deviations = values.array().isNaN().select(0, values)};
  targets.means =
      targets.deviations.colwise().sum().cwiseQuotient(known.colwise().sum().cwiseMax(1));
  targets.deviations = (targets.deviations.rowwise() - targets.means).cwiseProduct(known);
  if (!values.hasNaN()) return targets;

  constexpr float kNoise = 0.01;  // Keeps the covariance invertible when outputs repeat.
  const Eigen::MatrixXf identity = Eigen::MatrixXf::Identity(labels.outputs, labels.outputs);
  const Eigen::MatrixXf precision =
      Eigen::LLT<Eigen::MatrixXf>(targets.Covariance() + kNoise * identity).solve(identity);
  for (uint32_t row = 0; row < labels.rows; ++row) {
    std::vector<int> gaps;
    for (uint32_t output = 0; output < labels.outputs; ++output) {
      if (known(row, output) == 0) gaps.push_back(output);
    }
    if (gaps.empty()) continue;
    const Eigen::MatrixXf pull = precision * targets.deviations.row(row).transpose();
    const Eigen::MatrixXf filled = Eigen::LLT<Eigen::MatrixXf>(precision(gaps, gaps))
                                       .solve(Eigen::MatrixXf(pull(gaps, Eigen::all)));
    for (size_t i = 0; i < gaps.size(); ++i) targets.deviations(row, gaps[i]) = -filled(i, 0);
  }
  const Eigen::RowVectorXf drift = targets.deviations.colwise().mean();
  targets.means += drift;
  targets.deviations.rowwise() -= drift;
  return targets;
}

// The diagonal of the inverse of L * L', from strips of the inverse of L.
Eigen::VectorXf InverseDiagonal(const sdk::Call& call,
                                const Eigen::Ref<const Eigen::MatrixXf>& lower) {
  constexpr Eigen::Index kStrip = 256;
  const Eigen::Index size = lower.rows();
  Eigen::VectorXf diagonal(size);
  call.ForEach((size + kStrip - 1) / kStrip, [&](size_t strip) {
    const Eigen::Index left = strip * kStrip;
    const Eigen::Index height = size - left;
    Eigen::MatrixXf inverse = Eigen::MatrixXf::Identity(height, std::min(kStrip, height));
    lower.bottomRightCorner(height, height).triangularView<Eigen::Lower>().solveInPlace(inverse);
    diagonal.segment(left, inverse.cols()) = inverse.colwise().squaredNorm();
  });
  return diagonal;
}

// Solves for centred targets by one Cholesky factorisation. If `left_out` is given, it receives
// each row's prediction by the model of all the other rows.
Solution SolveExactly(const sdk::Call& call, const Matrix& targets, float lambda,
                      Matrix* left_out) {
  const Kernel kernel(call, call.blocks(), 0);
  const Eigen::Index rows = targets.rows();
  Matrix formed = kernel.Form();
  // Centring the kernel leaves the intercept unpenalised, and makes it singular along the constant
  // vector. Adding `lift` to every entry mends that, and changes nothing for centred targets.
  const Eigen::VectorXf means = formed.rowwise().mean();
  const float lift = formed.diagonal().mean() / rows;
  const Eigen::RowVectorXf shifts = means.transpose().array() - means.mean() - lift;
  for (Eigen::Index row = 0; row < rows; ++row)
    formed.row(row).array() -= shifts.array() + means[row];
  formed.diagonal().array() += lambda;

  Eigen::Map<Eigen::MatrixXf> system(formed.data(), rows, rows);
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXf>> factor(system);
  if (factor.info() != Eigen::Success) {
    throw std::invalid_argument(
        "lambda is too small for features of this size; raise it, or scale them with tfidf or "
        "unit");
  }
  Matrix coefficients = factor.solve(Eigen::MatrixXf(targets));
  coefficients.rowwise() -= coefficients.colwise().mean().eval();
  if (left_out != nullptr) {
    const Eigen::ArrayXf diagonal =
        InverseDiagonal(call, system).array() - 1 / (rows * (lambda + lift * rows));
    *left_out = targets.array() - coefficients.array().colwise() / diagonal;
  }
  Solution solution = {kernel.Weights(coefficients), {}};
  solution.intercepts = -kernel.Means() * solution.weights;
  return solution;
}

class Ridge : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "ridge",
        .kind = MAITRE_CLASSIFIER,
        .help = "Least squares with an L2 penalty, for all outputs in one solve.",
        .parameters = {sdk::Number("lambda", "1", 1e-6, 1e9,
                                   "The penalty, against the summed squared error."),
                       sdk::Integer(
                           "rank", "0", 0, 10000,
                           "Learn only this many principal components of the outputs; 0 for all."),
                       sdk::Choice(
                           "solver", "auto", "auto|exact|iterative",
                           "auto is exact up to 15,000 rows, unless the features are few.")},
    };
  }

  explicit Ridge(const sdk::Settings& settings)
      : lambda_(settings.Number("lambda")),
        rank_(settings.Integer("rank")),
        solver_(settings.Text("solver")) {}

  void Fit(const sdk::Call& call) override {
    const Targets targets = Complete(call.labels());
    const bool reduce = rank_ > 0 && rank_ < targets.means.size();
    Matrix basis;
    if (reduce) {
      const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> components(targets.Covariance());
      basis = components.eigenvectors().rightCols(rank_).transpose();
    }
    const Matrix reduced =
        reduce ? Matrix(targets.deviations * basis.transpose()) : targets.deviations;
    const auto expand = [&](const Matrix& scores) -> Matrix {
      return (reduce ? Matrix(scores * basis) : scores).rowwise() + targets.means;
    };

    Matrix left_out;
    const bool wants_left_out = call.wants_output() && reduced.rows() > 1;
    const Solution solution =
        IsExact(call)
            ? SolveExactly(call, reduced, lambda_, wants_left_out ? &left_out : nullptr)
            : Descend(call, {Loss::kSquared, reduced, Matrix::Ones(reduced.rows(), reduced.cols()),
                             lambda_, kTolerance, kMaxIterations});
    model_ = LinearModel(solution.weights, expand(solution.intercepts), basis);
    if (left_out.size() > 0) {
      const Matrix scores = expand(left_out);
      std::copy_n(scores.data(), scores.size(),
                  call.WriteDense(scores.rows(), scores.cols()).data());
    }
  }

  void Apply(const sdk::Call& call) const override { model_.Score(call); }
  void Explain(const sdk::Call& call) const { model_.Explain(call); }
  void Transfer(sdk::State& state) override { state(model_); }

 private:
  bool IsExact(const sdk::Call& call) const {
    const bool fits = call.labels().rows <= kMaxKernelRows;
    if (solver_ == "exact" && !fits) {
      throw std::invalid_argument("the exact solver takes at most 15,000 rows; use solver=auto");
    }
    return solver_ == "exact" ||
           (solver_ == "auto" && fits && sdk::ColumnsOf(call.blocks()) > kFewFeatures);
  }

  float lambda_;
  int rank_;
  std::string solver_;
  LinearModel model_;
};

}  // namespace

const MaitreComponent* RidgeComponent() { return sdk::Export<Ridge>(); }

}  // namespace maitre::plugins
