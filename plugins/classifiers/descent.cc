#include "plugins/classifiers/descent.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "plugins/algebra/stretches.h"
#include "plugins/algebra/tallies.h"
#include "plugins/classifiers/sweeps.h"

namespace maitre::plugins {
namespace {

constexpr int kTypicalIterations = 30;
constexpr int kMaxLineSteps = 8;
constexpr double kLineTolerance = 0.05;  // The share of its first slope that a line search leaves.
constexpr double kTiny = 1e-30;

// The intercept moves like a constant feature whose square is this share of the rows' spread,
// which is about what the strongest direction of tf-idf holds.
constexpr double kInterceptShare = 0.05;

// Sweeps work on whole vectors of outputs.
constexpr Eigen::Index kFewestToSweep = 16;

// The dot product of each column with its counterpart, summed in double between short runs.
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
void AddScaled(Stretch rows, const Matrix& from, const Matrix& matrix, const PerOutput& scales,
               Matrix& into) {
  if (scales.size() == 1) {
    rows.Flat(into) = rows.Flat(from) + rows.Flat(matrix) * static_cast<float>(scales[0]);
  } else {
    const Eigen::Array<float, 1, Eigen::Dynamic> narrow = scales.cast<float>();
    rows(into) = rows(from).array() + rows(matrix).array().rowwise() * narrow;
  }
}

// A change of the model: of the rows' coefficients, and of the intercepts. `image` is the centred
// kernel times the coefficients, which is how the training scores move with them.
struct Vector {
  Matrix coefficients;
  Matrix image;
  PerOutput intercepts;
};

// Its matrices are made once: at 50,000 rows, fresh pages would cost as much as the arithmetic.
class Descent {
 public:
  Descent(const sdk::Call& call, Blocks blocks, const Problem& problem)
      : call_(call),
        problem_(problem),
        stretches_(call, problem.targets),
        kernel_(call, blocks, kTypicalIterations * problem.targets.cols()),
        ones_(Matrix::Ones(problem.targets.rows(), problem.targets.cols())),
        intercept_lambda_(problem.penalise_intercepts ? problem.lambda : 0),
        spread_(SpreadOf(blocks)),
        intercept_scale_(spread_ > kTiny ? kInterceptShare * spread_ : 1) {}

  Solution Run() {
    std::optional<DualSolution> swept;
    if (CanSweep()) swept = Sweep(call_, kernel_, spread_, problem_);
    if (swept && swept->converged) return {kernel_.Weights(swept->coefficients), swept->intercepts};

    for (Matrix* each : {&model_.coefficients, &model_.image, &shift_, &predictions_, &residuals_})
      each->setZero(ones_.rows(), ones_.cols());
    model_.intercepts = FirstIntercepts();
    Evaluate(PerOutput::Zero(ones_.cols()));
    Vector downhill = model_;
    Vector previous = model_;
    FindDownhill(downhill);
    Vector direction = downhill;
    PerOutput size = Inner(downhill, downhill);
    const double first_size = size.maxCoeff();
    // Where features say nothing, the first gradient is only rounding error, and cannot shrink.
    const double noise = intercept_scale_ * Dots(residuals_, residuals_).maxCoeff() * 1e-10;
    const double goal = std::max(noise, first_size * problem_.tolerance * problem_.tolerance);
    for (int i = 0; i < problem_.max_iterations && size.maxCoeff() > goal; ++i) {
      Set(model_, model_, direction, SearchLine(direction));
      std::swap(previous, downhill);
      FindDownhill(downhill);
      const PerOutput next_size = Inner(downhill, downhill);
      const PerOutput polak_ribiere = (next_size - Inner(downhill, previous)) / size.max(kTiny);
      Set(direction, downhill, direction, polak_ribiere.max(0));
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
  // A sweep takes one row at a time, and dense features go far faster in whole products.
  bool CanSweep() const {
    const auto is_sparse = [](const MaitreBlock& block) { return block.starts != nullptr; };
    return problem_.loss != Loss::kSoftmax && ones_.cols() >= kFewestToSweep && spread_ > kTiny &&
           (kernel_.formed() || std::ranges::all_of(kernel_.blocks(), is_sparse));
  }

  // The classes of a softmax are one problem, and take one step together.
  PerOutput Pool(const PerOutput& values) const {
    return problem_.loss == Loss::kSoftmax ? PerOutput::Constant(values.size(), values.sum())
                                           : values;
  }

  PerOutput Dots(const Matrix& left, const Matrix& right) const {
    return stretches_.Total([&](Stretch rows) { return ColumnDots(rows(left), rows(right)); });
  }

  // into = from + other * scales.
  void Set(Vector& into, const Vector& from, const Vector& other, const PerOutput& scales) const {
    stretches_.Each([&](Stretch rows) {
      AddScaled(rows, from.coefficients, other.coefficients, scales, into.coefficients);
      AddScaled(rows, from.image, other.image, scales, into.image);
    });
    into.intercepts = from.intercepts + other.intercepts * scales;
  }

  // A free intercept takes up the features' means, and centred features converge sooner.
  void Centre(Matrix& matrix) const {
    if (problem_.penalise_intercepts) return;
    const PerOutput shifts = -Dots(matrix, ones_) / matrix.rows();
    stretches_.Each([&](Stretch rows) { AddScaled(rows, matrix, ones_, shifts, matrix); });
  }

  PerOutput FirstIntercepts() const {
    const PerOutput hits = Dots(problem_.targets, problem_.weights);
    const PerOutput total = Dots(ones_, problem_.weights);
    if (problem_.loss == Loss::kSquared) return hits / total.max(kTiny);
    if (problem_.loss == Loss::kHinge) return (2 * hits - total) / total.max(kTiny);
    if (problem_.loss == Loss::kSoftmax) return (hits + 0.5).log();
    return ((hits + 0.5) / (total - hits + 0.5)).log();
  }

  // Sets predictions_ and residuals_ for the model's scores, moved this far along shift_.
  void Evaluate(const PerOutput& step) {
    stretches_.Each([&](Stretch rows) {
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

  void FindDownhill(Vector& downhill) const {
    stretches_.Each([&](Stretch rows) {
      rows.Flat(downhill.coefficients) =
          -rows.Flat(residuals_) - problem_.lambda * rows.Flat(model_.coefficients);
      rows(downhill.image).setZero();
    });
    Centre(downhill.coefficients);
    kernel_.AddTimes(downhill.coefficients, downhill.image);
    Centre(downhill.image);
    downhill.intercepts =
        -intercept_scale_ * (Dots(residuals_, ones_) + intercept_lambda_ * model_.intercepts);
  }

  PerOutput Inner(const Vector& left, const Vector& right) const {
    return Pool(Dots(left.coefficients, right.image) +
                left.intercepts * right.intercepts / intercept_scale_);
  }

  // The loss's second derivative as the scores move along shift_.
  PerOutput Curvature() const {
    return stretches_.Total([&](Stretch rows) {
      const auto shift = rows(shift_);
      const auto predicted = rows(predictions_);
      Matrix bent = shift.cwiseProduct(rows(problem_.weights));
      auto flat = Stretch{0, rows.height}.Flat(bent);
      if (problem_.loss == Loss::kLogistic) {
        flat *= rows.Flat(predictions_) * (1 - rows.Flat(predictions_));
      } else if (problem_.loss == Loss::kHinge) {
        flat = (rows.Flat(residuals_) != 0).select(flat, 0);
      } else if (problem_.loss == Loss::kSoftmax) {
        const Eigen::VectorXf mean_shift = shift.cwiseProduct(predicted).rowwise().sum();
        bent = (shift.colwise() - mean_shift)
                   .cwiseProduct(predicted)
                   .cwiseProduct(rows(problem_.weights));
      }
      return ColumnDots(bent, shift);
    });
  }

  // The best step along a direction, by Newton's method inside a shrinking bracket. It needs no
  // pass over the features, and leaves the residuals at the step that it returns.
  PerOutput SearchLine(const Vector& direction) {
    stretches_.Each([&](Stretch rows) {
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
  const Stretches stretches_;
  const Kernel kernel_;
  const Matrix ones_;
  const double intercept_lambda_;
  const double spread_;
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

Problem Problem::Of(const MaitreLabels& labels, Loss loss, float lambda, float tolerance,
                    int max_iterations) {
  const Matrix shape = Matrix::Zero(labels.rows, labels.outputs);
  Problem problem = {loss, shape, shape, lambda, tolerance, max_iterations};
  for (Eigen::Index at = 0; at < shape.size(); ++at) {
    problem.targets.data()[at] = std::isnan(labels.values[at]) ? 0 : labels.values[at];
    problem.weights.data()[at] = WeightAt(labels, at);
  }
  return problem;
}

Solution Descend(const sdk::Call& call, Blocks blocks, const Problem& problem) {
  return Descent(call, blocks, problem).Run();
}

}  // namespace maitre::plugins
