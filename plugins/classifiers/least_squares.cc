#include "plugins/classifiers/least_squares.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <stdexcept>

#include "plugins/classifiers/descent.h"

namespace maitre::plugins {
namespace {

// On tf-idf of reviews, stopping here moves the error by less than 0.01 points.
constexpr float kTolerance = 0.01;
constexpr int kMaxIterations = 200;
// With at most this many features, iterating is faster than factorising the kernel.
constexpr size_t kFewFeatures = 64;
// Iterating is also faster with more than kFewRows rows, if there are over kTall rows for each
// feature.
constexpr size_t kTall = 8;
constexpr size_t kFewRows = 4000;

// Labels as deviations from their means.
struct Targets {
  Eigen::RowVectorXf means;
  Matrix deviations;
  // The principal components of the labels, as rows. If there are any, `deviations` holds
  // coordinates in this basis.
  Matrix basis;

  Eigen::MatrixXf Covariance() const {
    return deviations.transpose() * deviations / deviations.rows();
  }

  // Converts scores from the coordinates of `deviations` back to labels.
  Matrix Restore(const Matrix& scores) const {
    return (basis.size() > 0 ? Matrix(scores * basis) : scores).rowwise() + means;
  }

  LinearModel Model(const Solution& solution) const {
    return {solution.weights, Restore(solution.intercepts), basis};
  }
};

// All outputs share one solve, so no label may be missing. This imputes each unknown label as its
// expected value given the row's known labels, under a normal distribution fitted to all labels.
Targets Impute(const MaitreLabels& labels) {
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
                                       .solve(Eigen::MatrixXf(pull(gaps, Eigen::indexing::all)));
    for (size_t i = 0; i < gaps.size(); ++i) targets.deviations(row, gaps[i]) = -filled(i, 0);
  }
  const Eigen::RowVectorXf drift = targets.deviations.colwise().mean();
  targets.means += drift;
  targets.deviations.rowwise() -= drift;
  return targets;
}

Targets TargetsOf(const MaitreLabels& labels, int rank) {
  Targets targets = Impute(labels);
  if (rank == 0 || rank >= targets.means.size()) return targets;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> components(targets.Covariance());
  targets.basis = components.eigenvectors().rightCols(rank).transpose();
  targets.deviations = targets.deviations * targets.basis.transpose();
  return targets;
}

// The diagonal of the inverse of L * L'. Each entry is the squared length of a column of the
// inverse of L, and that column is zero above the diagonal.
Eigen::ArrayXf InverseDiagonal(const sdk::Call& call, const Matrix& lower) {
  constexpr size_t kColumnsPerSolve = 256;  // Enough to repay BLAS for copying L in each solve.
  Eigen::ArrayXf diagonal(lower.rows());
  ForBatches(call, lower.rows(), kColumnsPerSolve, [&](size_t first, size_t count) {
    const Eigen::Index height = lower.rows() - first;
    Matrix columns = Matrix::Identity(height, count);
    lower.bottomRightCorner(height, height).triangularView<Eigen::Lower>().solveInPlace(columns);
    // The last rows hold the smallest values. Adding them first loses less to rounding.
    Eigen::RowVectorXf squares = Eigen::RowVectorXf::Zero(count);
    for (Eigen::Index row = height; row-- > 0;) squares += columns.row(row).cwiseAbs2();
    diagonal.segment(first, count) = squares;
  });
  return diagonal;
}

// Solves the dual problem. One Cholesky factorisation gives both a coefficient for each row and
// each row's leave-one-out prediction.
Solution Solve(const sdk::Call& call, Blocks blocks, const Targets& targets, float lambda) {
  const Eigen::Index rows = blocks.front().rows;
  Matrix kernel = LowerGram(call, blocks);
  // Centring the kernel leaves the intercept unpenalised, and makes it singular along the constant
  // vector. Adding `lift` to every entry mends that, and changes nothing for centred targets.
  const Eigen::VectorXf means =
      kernel.selfadjointView<Eigen::Lower>() * Eigen::VectorXf::Ones(rows) / rows;
  const float lift = kernel.trace() / rows / rows;
  const Eigen::ArrayXf shifts = means.array() - means.mean() - lift;
  for (Eigen::Index row = 0; row < rows; ++row)
    kernel.row(row).head(row + 1).array() -= shifts.head(row + 1).transpose() + means[row];
  kernel.diagonal().array() += lambda;

  const Eigen::LLT<Eigen::Ref<Matrix>> factor(kernel);  // In place.
  if (factor.info() != Eigen::Success || !kernel.diagonal().allFinite()) {
    throw std::invalid_argument(
        "lambda is too small for features of this size; raise it, or scale them with tfidf or "
        "unit");
  }
  Matrix weights = factor.solve(targets.deviations);
  weights.rowwise() -= weights.colwise().mean().eval();
  if (call.wants_output() && rows > 1) {
    const Eigen::ArrayXf diagonal =
        InverseDiagonal(call, kernel) - 1 / (rows * (lambda + lift * rows));
    const Matrix left_out =
        targets.Restore(targets.deviations.array() - weights.array().colwise() / diagonal);
    std::copy_n(left_out.data(), left_out.size(), call.WriteDense(rows, left_out.cols()).data());
  }
  return {weights, -means.transpose() * weights};
}

}  // namespace

std::vector<MaitreParameter> LeastSquares::Parameters() {
  return {sdk::Number("lambda", "1", 1e-6, 1e9,
                      "The strength of the L2 penalty that is added to the summed squared error."),
          sdk::Integer("rank", "0", 0, 10000,
                       "Predict only this many principal components of the outputs. With 0, "
                       "predict every output."),
          sdk::Choice("solver", "auto", "auto|exact|iterative",
                      "Whether to solve by factorisation or by iteration. auto is exact for up to "
                      "15,000 rows, unless there are few features."),
          sdk::Choice("bits", "32", "32|16",
                      "The bits that store each weight. With 16, predictions are faster and "
                      "weights are rounded by up to 0.4%.")};
}

LeastSquares::LeastSquares(const sdk::Settings& settings)
    : lambda_(settings.Number("lambda")),
      rank_(settings.Integer("rank")),
      solver_(settings.Text("solver")),
      round_(settings.Text("bits") == "16") {}

bool LeastSquares::IsExact(Blocks blocks) const {
  const bool fits = blocks.front().rows <= kMaxKernelRows;
  if (solver_ == "exact" && !fits)
    throw std::invalid_argument("the exact solver takes at most 15,000 rows; use solver=auto");
  const size_t columns = sdk::ColumnsOf(blocks);
  const bool narrow =
      columns <= kFewFeatures || blocks.front().rows > std::max(kFewRows, kTall * columns);
  return solver_ == "exact" || (solver_ == "auto" && fits && !narrow);
}

LinearModel LeastSquares::Fit(const sdk::Call& call, Blocks blocks) const {
  const Targets targets = TargetsOf(call.labels(), rank_);
  Solution solution;
  if (IsExact(blocks)) {
    solution = Solve(call, blocks, targets, lambda_);
    solution.weights = Kernel(call, blocks, 0).Weights(solution.weights);
  } else {
    const Matrix& values = targets.deviations;
    solution = Minimise(call, blocks,
                        {Loss::kSquared, values, Matrix::Ones(values.rows(), values.cols()),
                         lambda_, kTolerance, kMaxIterations});
  }
  LinearModel model = targets.Model(solution);
  if (round_) model.Round(call.blocks());
  return model;
}

}  // namespace maitre::plugins
