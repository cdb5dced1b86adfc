#include "plugins/classifiers/dual_descent.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <vector>

#include "plugins/algebra/random.h"

namespace maitre::plugins {
namespace {

// One task solves for up to kStrip outputs, which fill three AVX-512 vectors.
constexpr size_t kVector = 16;
constexpr size_t kStrip = 3 * kVector;
using Values = Eigen::Array<float, kStrip, 1>;

// The solver gives up if, after kTrialSweeps sweeps, the coefficients still change by kAfterTrial
// of their first change. On tf-idf of reviews the share is a twentieth by then, and 14 sweeps
// converge.
constexpr int kTrialSweeps = 6;
constexpr double kAfterTrial = 0.5;
constexpr int kMaxSweeps = 60;
constexpr int kNewtonSteps = 2;

// The penalty of the augmented Lagrangian on the sum of the coefficients, in units of the total
// variance. Any value from 10 to 100 converges as fast on tf-idf of reviews.
constexpr double kPenalty = 30;
// The penalty is divided by the number of rows, up to this many. Divided by 50,000, it lets the
// intercepts of the hinge loss oscillate for 30 sweeps.
constexpr size_t kMaxPenaltyRows = 2000;

// The kernel of the centred features. Without centring, the part that all rows have in common slows
// convergence fiftyfold.
struct CentredKernel {
  const Kernel& kernel;
  std::vector<float> means;  // The mean of each row of the uncentred kernel.
  float mean;
  float penalty;
};

std::vector<uint32_t> Shuffled(size_t count, Random& random) {
  std::vector<uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (uint32_t i = 1; i < count; ++i) std::swap(order[i], order[random.Below(i + 1)]);
  return order;
}

// Solves for a strip of outputs, which is padded with outputs of zero weight. The intercepts are
// found by the method of multipliers. At the optimum, an output's coefficients sum to its intercept
// if that is penalised, and otherwise to zero.
class StripSolver {
 public:
  StripSolver(const CentredKernel& centred, const Problem& problem, size_t first, size_t width)
      : centred_(centred),
        problem_(problem),
        first_(first),
        width_(width),
        used_((width_ + kVector - 1) / kVector * kVector),
        coefficients_(Matrix::Zero(problem.targets.rows(), used_)),
        weights_(Matrix::Zero(
            centred.kernel.computed() ? 0 : sdk::ColumnsOf(centred.kernel.blocks()), used_)) {}

  // Returns whether it converged.
  bool Run(uint64_t seed) {
    Random random(seed, 0);
    const size_t rows = coefficients_.rows();
    double first_size = 0;
    for (int sweep = 0; sweep < std::min(kMaxSweeps, problem_.max_iterations); ++sweep) {
      squared_changes_.setZero();
      if (centred_.kernel.computed()) {
        for (const uint32_t tile : Shuffled((rows + kTile - 1) / kTile, random))
          UpdateTile(tile * kTile, std::min(kTile, rows - tile * kTile), random);
      } else {
        for (const uint32_t row : Shuffled(rows, random))
          UpdateByFeatures(centred_.kernel.blocks(), row);
      }
      multipliers_ += centred_.penalty * (sums_ - wanted_);
      if (problem_.penalise_intercepts) wanted_ = multipliers_ - overlap_;
      const double size = std::sqrt(squared_changes_.maxCoeff<Eigen::PropagateNaN>());
      if (sweep == 0) first_size = size;
      if (size <= problem_.tolerance * first_size) return true;
      if (sweep == kTrialSweeps && !(size < kAfterTrial * first_size)) return false;
    }
    return false;
  }

  void WriteTo(DualSolution& solution) const {
    solution.coefficients.middleCols(first_, width_) = coefficients_.leftCols(width_);
    solution.intercepts.segment(first_, width_) =
        (multipliers_ - overlap_).head(width_).transpose();
  }

 private:
  // Updates the rows of one tile, computing their scores from the kernel.
  void UpdateTile(size_t top, size_t count, Random& random) {
    const Matrix& kernel = *centred_.kernel.computed();
    const Matrix before = centred_.kernel.TileTimes(top, count, coefficients_);
    Matrix changes = Matrix::Zero(count, used_);
    for (const uint32_t i : Shuffled(count, random)) {
      Values products = Values::Zero();
      products.head(used_) = before.row(i);
      AddRowProduct({nullptr, &kernel(top + i, top), count}, changes.data(),
                    {products.data(), used_});
      changes.row(i) = UpdateRow(top + i, products, kernel(top + i, top + i)).head(used_);
    }
  }

  // Updates one row, computing its scores from the feature weights, and then updates those weights.
  void UpdateByFeatures(Blocks blocks, size_t row) {
    Values products = Values::Zero();
    AddRowProduct(blocks, row, weights_.data(), {products.data(), used_});
    float square = 0;
    for (const MaitreBlock& block : blocks) {
      const sdk::BlockRow features = sdk::RowOf(block, row);
      square += Dot(features.values, features.values, features.size);
    }
    const Values change = UpdateRow(row, products, square);
    AddOuterProduct(blocks, row, {change.data(), used_}, weights_.data());
  }

  // Sets a row's coefficients to their optimum, and returns their change. `products` is its row of
  // the uncentred kernel times the coefficients, and `square` is its diagonal entry in that kernel.
  Values UpdateRow(size_t row, const Values& products, float square) {
    Values own = Values::Zero();
    own.head(used_) = coefficients_.row(row);
    const float offset = centred_.means[row] - centred_.mean;
    const Values score =
        products + multipliers_ - overlap_ + (centred_.penalty - offset) * (sums_ - wanted_);
    Values change =
        Optimum(row, own, score, square - centred_.means[row] - offset + centred_.penalty) - own;
    coefficients_.row(row) += change.head(used_).matrix();
    sums_ += change;
    overlap_ += centred_.means[row] * change;
    squared_changes_ += change.square();
    return change;
  }

  // Solves lambda * coefficient = -weight * (the derivative of the loss) for one row. Changing a
  // coefficient by d changes the row's score by square * d.
  Values Optimum(size_t row, const Values& own, const Values& score, float square) const {
    const Values targets = RowOf(problem_.targets, row);
    const Values most = RowOf(problem_.weights, row) / problem_.lambda;
    if (problem_.loss == Loss::kSquared)
      return most * (targets - score + square * own) / (1 + square * most);

    const Values signs = 2 * targets - 1;
    const Values others = signs * (score - square * own);  // The margin that the other rows give.
    if (problem_.loss == Loss::kHinge)
      return signs * most * (1 - others).max(0) / (1 + square * most);

    // Newton's method on the margin. A step that would cross zero, the inflection point of the
    // sigmoid, stops there. That keeps the method from cycling.
    const Values reach = square * most;
    Values margin = (signs * score).max(others).min(others + reach);
    Values probability;  // The probability of the wrong label.
    for (int step = 0; step < kNewtonSteps; ++step) {
      probability = (1 + margin.min(60).exp()).inverse();
      const Values slope = probability * (1 - probability);
      Values next = margin - (margin - others - reach * probability) / (1 + reach * slope);
      next = (next * margin < 0).select(0, next);
      probability -= slope * (next - margin);
      margin = next;
    }
    return signs * most * probability.max(0).min(1);
  }

  Values RowOf(const Matrix& matrix, size_t row) const {
    Values values = Values::Zero();
    std::copy_n(&matrix(row, first_), width_, values.data());
    return values;
  }

  const CentredKernel& centred_;
  const Problem& problem_;
  const size_t first_;
  const size_t width_;
  const size_t used_;  // The width in whole vectors.
  Matrix coefficients_;
  Matrix weights_;                // X' * coefficients. It is empty if the kernel has been computed.
  Values sums_ = Values::Zero();  // The sum of the coefficients.
  Values squared_changes_ = Values::Zero();  // The sum of their squared changes in this sweep.
  Values overlap_ = Values::Zero();          // Their dot product with the kernel's row means.
  Values wanted_ = Values::Zero();           // What sums_ should be.
  Values multipliers_ = Values::Zero();      // The intercepts of centred features.
};

}  // namespace

DualSolution SolveDual(const sdk::Call& call, const Kernel& kernel, double variance,
                       const Problem& problem) {
  const size_t rows = problem.targets.rows();
  const size_t outputs = problem.targets.cols();
  DualSolution solution = {Matrix(rows, outputs), Eigen::RowVectorXf(outputs)};
  CentredKernel centred = {kernel, kernel.RowMeans()};
  centred.mean = Sum(centred.means) / rows;
  centred.penalty = kPenalty * variance / std::min(rows, kMaxPenaltyRows);
  const size_t width = outputs > kStrip ? kStrip : kVector;  // Few outputs still get several tasks.
  std::atomic<bool> converged = true;
  ForBatches(call, outputs, width, [&](size_t first, size_t count) {
    StripSolver strip(centred, problem, first, count);
    if (!strip.Run(call.seed())) converged = false;
    strip.WriteTo(solution);
  });
  solution.converged = converged;
  return solution;
}

}  // namespace maitre::plugins
