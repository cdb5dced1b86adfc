#include "plugins/classifiers/sweeps.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <vector>

#include "plugins/algebra/random.h"

namespace maitre::plugins {
namespace {

// The most outputs that one task solves for: three of the widest vectors.
constexpr size_t kVector = 16;
constexpr size_t kStrip = 3 * kVector;
using Values = Eigen::Array<float, kStrip, 1>;

// Tf-idf of reviews is down to a twentieth of its first change after the trial, and done in 14.
constexpr int kTrialSweeps = 6;
constexpr double kAfterTrial = 0.5;
constexpr int kMostSweeps = 60;
constexpr int kNewtonSteps = 2;

// How hard the coefficients' sum is pulled to where it belongs, in units of the rows' spread. Any
// value from 10 to 100 converges as fast on tf-idf of reviews.
constexpr double kPull = 30;
// The pull is shared among this many rows at most. Shared among 50,000, it lets the hinge's
// intercepts swing for 30 sweeps.
constexpr size_t kMostPulledRows = 2000;

// The kernel of the features less their mean. What all rows share would otherwise pin each tile's
// sum of coefficients, and slow the descent fiftyfold.
struct Centred {
  const Kernel& kernel;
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
  Strip(const Centred& centred, const Problem& problem, size_t first, size_t most)
      : centred_(centred),
        problem_(problem),
        first_(first),
        width_(std::min<size_t>(most, problem.targets.cols() - first)),
        used_((width_ + kVector - 1) / kVector * kVector),
        coefficients_(problem.targets.rows(), kStrip),
        weights_(centred.kernel.formed() ? 0 : sdk::ColumnsOf(centred.kernel.blocks()), used_) {}

  // Whether it converged.
  bool Run(uint64_t seed) {
    Random random(seed, 0);
    double first_size = 0;
    for (int sweep = 0; sweep < std::min(kMostSweeps, problem_.max_iterations); ++sweep) {
      moved_.setZero();
      if (const std::optional<Symmetric>& formed = centred_.kernel.formed()) {
        for (const uint32_t tile : Shuffled(formed->tiles(), random))
          SettleTile(*formed, tile, random);
      } else {
        for (const uint32_t row : Shuffled(problem_.targets.rows(), random))
          SettleByFeatures(centred_.kernel.blocks(), row);
      }
      level_ += centred_.pull * (sums_ - wanted_);
      if (problem_.penalise_intercepts) wanted_ = level_ - overlap_;
      const double size = std::sqrt(moved_.maxCoeff<Eigen::PropagateNaN>());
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
  // Reads the rows' scores off the kernel, a tile at a time.
  void SettleTile(const Symmetric& kernel, size_t tile, Random& random) {
    const ConstGrid within = kernel.Tile(tile, tile);
    DenseMatrix scores(within.rows, kStrip);
    DenseMatrix changes(within.rows, kStrip);
    kernel.AddTileTimes(tile, coefficients_.grid().Columns(0, used_),
                        scores.grid().Columns(0, used_));
    for (const uint32_t i : Shuffled(within.rows, random)) {
      AddProduct(within.Rows(i, 1), changes.grid(), scores.grid().Rows(i, 1));
      Values::Map(changes.grid().Row(i).data()) = Settle(
          tile * Symmetric::kTile + i, Values::Map(scores.grid().Row(i).data()), within(i, i));
    }
  }

  // Reads a row's scores off the features' weights, and keeps those up to date.
  void SettleByFeatures(Blocks blocks, size_t row) {
    const auto for_blocks = [&](const auto& visit) {
      for (size_t top = 0; const MaitreBlock& block : blocks) {
        visit(sdk::RowOf(block, row), weights_.grid().data + top * used_);
        top += block.columns;
      }
    };
    Values products = Values::Zero();
    float square = 0;
    for_blocks([&](const sdk::BlockRow& features, const float* weights) {
      AddRowProduct(features, weights, {products.data(), used_});
      square += Dot(features.values, features.values, features.size);
    });
    const Values change = Settle(row, products, square);
    for_blocks([&](const sdk::BlockRow& features, float* weights) {
      AddOuterProduct(features, {change.data(), used_}, weights);
    });
  }

  // Gives a row its best coefficients, and returns their change. `products` is its row of the plain
  // kernel times the coefficients, and `square` is its own entry there.
  Values Settle(size_t row, const Values& products, float square) {
    Eigen::Map<Values> own(coefficients_.grid().Row(row).data());
    const float offset = centred_.means[row] - centred_.mean;
    const Values score =
        products + level_ - overlap_ + (centred_.pull - offset) * (sums_ - wanted_);
    Values change =
        Best(row, own, score, square - centred_.means[row] - offset + centred_.pull) - own;
    own += change;
    sums_ += change;
    overlap_ += centred_.means[row] * change;
    moved_ += change.square();
    return change;
  }

  // The coefficients of one row at which lambda * coefficient = -weight * the loss's slope, given
  // that its score moves by `square` times their change.
  Values Best(size_t row, const Values& own, const Values& score, float square) const {
    const Values targets = RowOf(problem_.targets, row);
    const Values most = RowOf(problem_.weights, row) / problem_.lambda;
    if (problem_.loss == Loss::kSquared)
      return most * (targets - score + square * own) / (1 + square * most);

    const Values signs = 2 * targets - 1;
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
  const Problem& problem_;
  const size_t first_;
  const size_t width_;
  const size_t used_;  // The width in whole vectors.
  DenseMatrix coefficients_;
  DenseMatrix weights_;  // Unless the kernel is formed: the features times the coefficients.
  Values sums_ = Values::Zero();     // Of the coefficients.
  Values moved_ = Values::Zero();    // Their squared changes in this sweep.
  Values overlap_ = Values::Zero();  // Their product with the kernel's means.
  Values wanted_ = Values::Zero();   // What sums_ should be.
  Values level_ = Values::Zero();    // The intercepts of centred features.
};

}  // namespace

DualSolution Sweep(const sdk::Call& call, const Kernel& kernel, double spread,
                   const Problem& problem) {
  const size_t rows = problem.targets.rows();
  const size_t outputs = problem.targets.cols();
  DualSolution solution = {Matrix(rows, outputs), Eigen::RowVectorXf(outputs)};
  Centred centred = {kernel, kernel.RowMeans()};
  centred.mean = Sum(centred.means) / rows;
  centred.pull = kPull * spread / std::min(rows, kMostPulledRows);
  const size_t width = outputs > kStrip ? kStrip : kVector;  // A few are still shared out.
  std::atomic<bool> converged = true;
  call.ForEach((outputs + width - 1) / width, [&](size_t i) {
    Strip strip(centred, problem, i * width, width);
    if (!strip.Run(call.seed())) converged = false;
    strip.WriteTo(solution);
  });
  solution.converged = converged;
  return solution;
}

}  // namespace maitre::plugins
