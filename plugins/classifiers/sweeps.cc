#include "plugins/classifiers/sweeps.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <vector>

#include "plugins/algebra/random.h"

namespace maitre::plugins {
namespace {

// The outputs that one task solves for: three of the widest vectors.
constexpr size_t kStrip = 48;
using Values = Eigen::Array<float, kStrip, 1>;

// Tf-idf of reviews is down to a twentieth of its first change after the trial, and done in 14.
constexpr int kTrialSweeps = 6;
constexpr double kAfterTrial = 0.5;
constexpr int kMostSweeps = 60;
constexpr int kNewtonSteps = 2;

// How hard the coefficients' sum is pulled to where it belongs, in units of the rows' spread. Any
// value from 10 to 100 converges as fast on tf-idf of reviews.
constexpr double kPull = 30;

// The kernel of the features less their mean. What all rows share would otherwise pin each tile's
// sum of coefficients, and slow the descent fiftyfold.
struct Centred {
  const Symmetric& kernel;
  std::vector<float> means;  // Of each of its rows.
  float mean;
  float pull;
};

std::vector<uint32_t> Shuffled(size_t count, Random& random) {
  std::vector<uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (uint32_t i = 1; i < count; ++i) std::swap(order[i], order[random.Below(i + 1)]);
  return order;
}

// Some outputs of a problem, padded with ones that have no weight. The intercepts are found by the
// method of multipliers: at the optimum, an output's coefficients sum to its intercept if that is
// penalised, and otherwise to zero.
class Strip {
 public:
  Strip(const Centred& centred, const Problem& problem, Eigen::Index first)
      : centred_(centred),
        kernel_(centred.kernel),
        problem_(problem),
        first_(first),
        width_(std::min<Eigen::Index>(kStrip, problem.targets.cols() - first)),
        coefficients_(kernel_.size(), kStrip) {}

  // Whether it converged.
  bool Run(uint64_t seed) {
    Random random(seed, 0);
    double first_size = 0;
    for (int sweep = 0; sweep < std::min(kMostSweeps, problem_.max_iterations); ++sweep) {
      Values moved = Values::Zero();
      for (const uint32_t tile : Shuffled(kernel_.tiles(), random)) Settle(tile, random, moved);
      level_ += centred_.pull * (sums_ - wanted_);
      if (problem_.penalise_intercepts) wanted_ = level_ - overlap_;
      const double size = std::sqrt(moved.maxCoeff<Eigen::PropagateNaN>());
      if (sweep == 0) first_size = size;
      if (size <= problem_.tolerance * first_size) return true;
      if (sweep == kTrialSweeps && !(size < kAfterTrial * first_size)) return false;
    }
    return false;
  }

  void WriteTo(DualSolution& solution) const {
    Copy(coefficients_.grid().Columns(0, width_),
         GridIn(solution.coefficients).Columns(first_, width_));
    solution.intercepts.segment(first_, width_) = (level_ - overlap_).head(width_).transpose();
  }

 private:
  // Gives the rows of one tile their best coefficients in turn, and adds the squared changes.
  void Settle(size_t tile, Random& random, Values& moved) {
    const ConstGrid within = kernel_.Tile(tile, tile);
    DenseMatrix scores(within.rows, kStrip);
    DenseMatrix changes(within.rows, kStrip);
    const size_t used = (width_ + 15) / 16 * 16;
    kernel_.AddTileTimes(tile, coefficients_.grid().Columns(0, used),
                         scores.grid().Columns(0, used));
    for (const uint32_t i : Shuffled(within.rows, random)) {
      const size_t row = tile * Symmetric::kTile + i;
      AddProduct(within.Rows(i, 1), changes.grid(), scores.grid().Rows(i, 1));
      Eigen::Map<Values> own(coefficients_.grid().Row(row).data());
      Eigen::Map<Values> change(changes.grid().Row(i).data());
      const float offset = centred_.means[row] - centred_.mean;
      const Values score = Values::Map(scores.grid().Row(i).data()) + level_ - overlap_ +
                           (centred_.pull - offset) * (sums_ - wanted_);
      const float square = within(i, i) - centred_.means[row] - offset + centred_.pull;
      change = Best(row, own, score, square) - own;
      own += change;
      sums_ += change;
      overlap_ += centred_.means[row] * change;
      moved += change.square();
    }
  }

  // The coefficients of one row at which lambda * coefficient = -weight * the loss's slope, given
  // that its score moves by `square` times their change.
  Values Best(size_t row, const Values& own, const Values& score, float square) const {
    const Values signs = 2 * RowOf(problem_.targets, row) - 1;
    const Values most = RowOf(problem_.weights, row) / problem_.lambda;
    const Values others = signs * (score - square * own);  // The margin that the other rows give.
    if (problem_.loss == Loss::kHinge)
      return signs * most * (1 - others).max(0) / (1 + square * most);

    // Newton's method on the margin. It stops at zero, where the curve turns, rather than cross it,
    // and so cannot cycle.
    const Values reach = square * most;
    Values margin = (signs * score).max(others).min(others + reach);
    Values chance;  // Of the wrong label.
    for (int step = 0; step < kNewtonSteps; ++step) {
      chance = (1 + margin.min(60).exp()).inverse();
      const Values slope = chance * (1 - chance);
      Values next = margin - (margin - others - reach * chance) / (1 + reach * slope);
      next = (next * margin < 0).select(0, next);
      chance -= slope * (next - margin);
      margin = next;
    }
    return signs * most * chance.max(0).min(1);
  }

  Values RowOf(const Matrix& matrix, size_t row) const {
    Values values = Values::Zero();
    std::copy_n(&matrix(row, first_), width_, values.data());
    return values;
  }

  const Centred& centred_;
  const Symmetric& kernel_;
  const Problem& problem_;
  const Eigen::Index first_;
  const Eigen::Index width_;
  DenseMatrix coefficients_;
  Values sums_ = Values::Zero();     // Of the coefficients.
  Values overlap_ = Values::Zero();  // Their product with the kernel's means.
  Values wanted_ = Values::Zero();   // What sums_ should be.
  Values level_ = Values::Zero();    // The intercepts of centred features.
};

}  // namespace

DualSolution Sweep(const sdk::Call& call, const Symmetric& kernel, double spread,
                   const Problem& problem) {
  const Eigen::Index outputs = problem.targets.cols();
  DualSolution solution = {Matrix(kernel.size(), outputs), Eigen::RowVectorXf(outputs)};
  Centred centred = {kernel, kernel.RowMeans(call)};
  centred.mean = Sum(centred.means) / kernel.size();
  centred.pull = kPull * spread / kernel.size();
  std::atomic<bool> converged = true;
  call.ForEach((outputs + kStrip - 1) / kStrip, [&](size_t i) {
    Strip strip(centred, problem, i * kStrip);
    if (!strip.Run(call.seed())) converged = false;
    strip.WriteTo(solution);
  });
  solution.converged = converged;
  return solution;
}

}  // namespace maitre::plugins
