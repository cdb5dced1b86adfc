#include "plugins/classifiers/descent.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "plugins/algebra/row_chunks.h"
#include "plugins/classifiers/dual_descent.h"

namespace maitre::plugins {
namespace {

constexpr int kTypicalIterations = 30;
constexpr int kMaxLineSteps = 8;
// A line search stops when the slope has shrunk to this share of its first value.
constexpr double kLineTolerance = 0.05;
constexpr double kTiny = 1e-30;

// The intercept is scaled like a constant feature whose square is this share of the total variance.
// That is about the share of the first principal component of tf-idf.
constexpr double kInterceptShare = 0.05;

// Dual coordinate descent works on vectors of 16 outputs, so it is wasteful for fewer.
constexpr Eigen::Index kMinOutputsForDual = 16;

// The dot product of each column of `left` with the same column of `right`. Short runs of rows are
// summed in float, and the runs in double.
PerOutput ColumnDots(const Eigen::Ref<const Matrix>& left, const Eigen::Ref<const Matrix>& right) {
  constexpr Eigen::Index kRun = 256;
  PerOutput total = PerOutput::Zero(left.cols());
  Eigen::RowVectorXf sums(left.cols());
  for (Eigen::Index top = 0; top < left.rows(); top += kRun) {
    const Eigen::Index height = std::min(kRun, left.rows() - top);
    if (left.cols() == 1) {
      total[0] += Dot(left.data() + top, right.data() + top, height);
      continue;
    }
    sums.setZero();
    for (Eigen::Index row = top; row < top + height; ++row) {
      sums += left.row(row).cwiseProduct(right.row(row));
    }
    total += sums.cast<double>().array();
  }
  return total;
}

// into = from + matrix * scales, with a scale for each column.
void AddScaled(RowChunk rows, const Matrix& from, const Matrix& matrix, const PerOutput& scales,
               Matrix& into) {
  if (scales.size() == 1) {
    rows.Flat(into) = rows.Flat(from) + rows.Flat(matrix) * static_cast<float>(scales[0]);
  } else {
    const Eigen::Array<float, 1, Eigen::Dynamic> narrow = scales.cast<float>();
    rows(into) = rows(from).array() + rows(matrix).array().rowwise() * narrow;
  }
}

// A point or a direction in the space of models: a coefficient for each row and output, and the
// intercepts. `image` is the centred kernel times the coefficients, which is their effect on the
// training scores.
struct Vector {
  Matrix coefficients;
  Matrix image;
  PerOutput intercepts;
};

// Nonlinear conjugate gradients (Polak-Ribière). The matrices are allocated once, because at 50,000
// rows page faults would cost as much as the arithmetic.
class Descent {
 public:
  Descent(const sdk::Call& call, Blocks blocks, const Problem& problem)
      : call_(call),
        problem_(problem),
        chunks_(call, problem.targets),
        kernel_(call, blocks, kTypicalIterations * problem.targets.cols()),
        ones_(Matrix::Ones(problem.targets.rows(), problem.targets.cols())),
        intercept_lambda_(problem.penalise_intercepts ? problem.lambda : 0),
        variance_(TotalVariance(blocks)),
        intercept_scale_(variance_ > kTiny ? kInterceptShare * variance_ : 1) {}

  Solution Run() {
    std::optional<DualSolution> dual;
    if (SuitsDualDescent()) dual = SolveDual(call_, kernel_, variance_, problem_);
    if (dual && dual->converged) return {kernel_.Weights(dual->coefficients), dual->intercepts};

    for (Matrix* each : {&model_.coefficients, &model_.image, &shift_, &predictions_, &residuals_})
      each->setZero(ones_.rows(), ones_.cols());
    model_.intercepts = FirstIntercepts();
    Evaluate(PerOutput::Zero(ones_.cols()));
    Vector steepest = model_;
    Vector previous = model_;
    FindSteepestDescent(steepest);
    Vector direction = steepest;
    PerOutput size = Inner(steepest, steepest);
    const double first_size = size.maxCoeff();
    // If the features carry no information, the first gradient is only rounding error, and cannot
    // shrink.
    const double noise = intercept_scale_ * Dots(residuals_, residuals_).maxCoeff() * 1e-10;
    const double goal = std::max(noise, first_size * problem_.tolerance * problem_.tolerance);
    for (int i = 0; i < problem_.max_iterations && size.maxCoeff() > goal; ++i) {
      Set(model_, model_, direction, SearchLine(direction));
      std::swap(previous, steepest);
      FindSteepestDescent(steepest);
      const PerOutput next_size = Inner(steepest, steepest);
      const PerOutput polak_ribiere = (next_size - Inner(steepest, previous)) / size.max(kTiny);
      Set(direction, steepest, direction, polak_ribiere.max(0));
      size = next_size;
      call_.ReportProgress(std::log(size.maxCoeff() / first_size) / std::log(goal / first_size));
    }
    Centre(model_.coefficients);
    Solution solution = {kernel_.Weights(model_.coefficients),
                         model_.intercepts.cast<float>().matrix()};
    if (!problem_.penalise_intercepts)
      solution.intercepts -= kernel_.Means().lazyProduct(solution.weights);
    return solution;
  }

 private:
  // Dual coordinate descent visits one row at a time. That is slow for dense features, unless the
  // kernel has been computed.
  bool SuitsDualDescent() const {
    const auto is_sparse = [](const MaitreBlock& block) { return block.starts != nullptr; };
    return problem_.loss != Loss::kSoftmax && ones_.cols() >= kMinOutputsForDual &&
           variance_ > kTiny &&
           (kernel_.computed() || std::ranges::all_of(kernel_.blocks(), is_sparse));
  }

  // The classes of a softmax are one problem, and take one step together.
  PerOutput Pool(const PerOutput& values) const {
    return problem_.loss == Loss::kSoftmax ? PerOutput::Constant(values.size(), values.sum())
                                           : values;
  }

  PerOutput Dots(const Matrix& left, const Matrix& right) const {
    return chunks_.Total([&](RowChunk rows) { return ColumnDots(rows(left), rows(right)); });
  }

  // into = from + other * scales.
  void Set(Vector& into, const Vector& from, const Vector& other, const PerOutput& scales) const {
    chunks_.Each([&](RowChunk rows) {
      AddScaled(rows, from.coefficients, other.coefficients, scales, into.coefficients);
      AddScaled(rows, from.image, other.image, scales, into.image);
    });
    into.intercepts = from.intercepts + other.intercepts * scales;
  }

  // Subtracts each column's mean, which has the effect of centring the features and speeds up
  // convergence. It is valid only if the intercepts are not penalised.
  void Centre(Matrix& matrix) const {
    if (problem_.penalise_intercepts) return;
    const PerOutput shifts = -Dots(matrix, ones_) / matrix.rows();
    chunks_.Each([&](RowChunk rows) { AddScaled(rows, matrix, ones_, shifts, matrix); });
  }

  PerOutput FirstIntercepts() const {
    const PerOutput hits = Dots(problem_.targets, problem_.weights);
    const PerOutput total = Dots(ones_, problem_.weights);
    if (problem_.loss == Loss::kSquared) return hits / total.max(kTiny);
    if (problem_.loss == Loss::kHinge) return (2 * hits - total) / total.max(kTiny);
    if (problem_.loss == Loss::kSoftmax) return (hits + 0.5).log();
    return ((hits + 0.5) / (total - hits + 0.5)).log();
  }

  // Sets predictions_ and residuals_ for the model's scores plus step * shift_.
  void Evaluate(const PerOutput& step) {
    chunks_.Each([&](RowChunk rows) {
      AddScaled(rows, model_.image, ones_, model_.intercepts, predictions_);
      AddScaled(rows, predictions_, shift_, step, predictions_);
      ApplyLink(problem_.loss, rows(predictions_));
      const auto predicted = rows.Flat(predictions_);
      const auto targets = rows.Flat(problem_.targets);
      const auto weights = rows.Flat(problem_.weights);
      if (problem_.loss == Loss::kHinge) {
        const auto signs = 2 * targets - 1;
        rows.Flat(residuals_) = signs * (signs * predicted - 1).min(0) * weights;
      } else {
        rows.Flat(residuals_) = (predicted - targets) * weights;
      }
    });
  }

  void FindSteepestDescent(Vector& steepest) const {
    chunks_.Each([&](RowChunk rows) {
      rows.Flat(steepest.coefficients) =
          -rows.Flat(residuals_) - problem_.lambda * rows.Flat(model_.coefficients);
      rows(steepest.image).setZero();
    });
    Centre(steepest.coefficients);
    kernel_.AddTimes(steepest.coefficients, steepest.image);
    Centre(steepest.image);
    steepest.intercepts =
        -intercept_scale_ * (Dots(residuals_, ones_) + intercept_lambda_ * model_.intercepts);
  }

  PerOutput Inner(const Vector& left, const Vector& right) const {
    return Pool(Dots(left.coefficients, right.image) +
                left.intercepts * right.intercepts / intercept_scale_);
  }

  // The loss's second derivative as the scores move along shift_.
  PerOutput Curvature() const {
    return chunks_.Total([&](RowChunk rows) {
      const auto shift = rows(shift_);
      const auto predicted = rows(predictions_);
      Matrix weighted = shift.cwiseProduct(rows(problem_.weights));
      auto flat = RowChunk{0, rows.height}.Flat(weighted);
      if (problem_.loss == Loss::kLogistic) {
        flat *= rows.Flat(predictions_) * (1 - rows.Flat(predictions_));
      } else if (problem_.loss == Loss::kHinge) {
        flat = (rows.Flat(residuals_) != 0).select(flat, 0);
      } else if (problem_.loss == Loss::kSoftmax) {
        const Eigen::VectorXf mean_shift = shift.cwiseProduct(predicted).rowwise().sum();
        weighted = (shift.colwise() - mean_shift)
                       .cwiseProduct(predicted)
                       .cwiseProduct(rows(problem_.weights));
      }
      return ColumnDots(weighted, shift);
    });
  }

  // Returns the best step along a direction, found by Newton's method inside a shrinking bracket.
  // It needs no pass over the features. Afterwards residuals_ is that of the returned step.
  PerOutput SearchLine(const Vector& direction) {
    chunks_.Each([&](RowChunk rows) {
      AddScaled(rows, direction.image, ones_, direction.intercepts, shift_);
    });
    const PerOutput penalty_slope = problem_.lambda * Dots(model_.coefficients, direction.image) +
                                    intercept_lambda_ * model_.intercepts * direction.intercepts;
    const PerOutput penalty_curve =
        problem_.lambda * Dots(direction.coefficients, direction.image) +
        intercept_lambda_ * direction.intercepts.square();
    const double infinity = std::numeric_limits<double>::infinity();
    PerOutput step = PerOutput::Zero(ones_.cols());
    PerOutput low = step - infinity;
    PerOutput high = step + infinity;
    PerOutput enough;
    for (int i = 0; i < kMaxLineSteps; ++i) {
      const PerOutput slope = Pool(Dots(residuals_, shift_) + penalty_slope + step * penalty_curve);
      if (i == 0) enough = kLineTolerance * slope.abs().max(slope.abs().maxCoeff() * 1e-3);
      if (i > 0 && (slope.abs() <= enough).all()) break;
      low = (slope < 0).select(step, low);
      high = (slope > 0).select(step, high);
      const PerOutput curvature = Pool(Curvature() + penalty_curve);
      const PerOutput newton = (curvature > kTiny).select(step - slope / curvature, step);
      step = (low <= newton && newton <= high).select(newton, (low + high) / 2);
      Evaluate(step);
    }
    return step;
  }

  const sdk::Call& call_;
  const Problem& problem_;
  const RowChunks chunks_;
  const Kernel kernel_;
  const Matrix ones_;
  const double intercept_lambda_;
  const double variance_;
  const double intercept_scale_;
  Vector model_;
  Matrix shift_;  // How the scores move along the line that is searched.
  Matrix predictions_;
  Matrix residuals_;
};

}  // namespace

void ApplyLink(Loss loss, Eigen::Ref<Matrix> scores) {
  if (loss == Loss::kLogistic) {
    // Eigen rounds differently in its vector and scalar code, so every value goes through a whole
    // packet: a row's result must not depend on where it stands in a batch.
    Eigen::Array<float, 64, 1> packet = Eigen::Array<float, 64, 1>::Zero();
    for (Eigen::Index at = 0; at < scores.size(); at += packet.size()) {
      const Eigen::Index count = std::min<Eigen::Index>(packet.size(), scores.size() - at);
      std::copy_n(scores.data() + at, count, packet.data());
      packet = (1 + (-packet).min(80).exp()).inverse();
      std::copy_n(packet.data(), count, scores.data() + at);
    }
  } else if (loss == Loss::kSoftmax) {
    Eigen::ArrayXf odds(scores.cols());
    for (Eigen::Index row = 0; row < scores.rows(); ++row) {
      odds = scores.row(row).transpose();
      odds = (odds - odds.maxCoeff()).max(-60).exp();
      scores.row(row) = odds.transpose() / odds.sum();
    }
  }
}

Solution Minimise(const sdk::Call& call, Blocks blocks, const Problem& problem) {
  return Descent(call, blocks, problem).Run();
}

}  // namespace maitre::plugins
