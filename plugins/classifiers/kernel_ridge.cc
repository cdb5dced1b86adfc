// Text has thousands of directions that each say a little, and a few dozen strong ones that
// interact: "bar" means other hours beside "wine" than beside "sushi". So the kernel is linear in
// all the features, and curved along the strongest directions alone. On reviews that is as accurate
// as a Gaussian kernel on everything, and a new row need not be compared with the training rows.
#include <algorithm>
#include <cmath>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/landmarks.h"
#include "plugins/algebra/rounded.h"
#include "plugins/algebra/svd.h"
#include "plugins/classifiers/classifiers.h"
#include "plugins/classifiers/least_squares.h"

namespace maitre::plugins {
namespace {

constexpr int kSvdIterations = 2;
constexpr size_t kRowsAtOnce = 64;

class KernelRidge : public sdk::Component {
 public:
  static sdk::Description Describe() {
    // The defaults were chosen by leave-one-out error on the hours of Yelp's restaurants.
    std::vector<MaitreParameter> parameters = LeastSquares::Parameters();
    parameters.insert(
        parameters.end(),
        {sdk::Integer("directions", "64", 1, 1024,
                      "The principal directions that the curve reads."),
         sdk::Integer("landmarks", "1024", 1, 8192, "The most places that rows are compared with."),
         sdk::Number("gamma", "0.7", 1e-3, 100,
                     "Likeness is 1 / (1 + gamma * squared distance / the rows' spread)."),
         sdk::Number("weight", "4.5", 0, 1e3,
                     "The curved kernel's weight, against the linear one in those directions.")});
    return {
        .name = "kernel_ridge",
        .kind = MAITRE_CLASSIFIER,
        .help = "Ridge regression that also curves along the strongest directions of its features.",
        .parameters = parameters,
    };
  }

  explicit KernelRidge(const sdk::Settings& settings)
      : solver_(settings),
        direction_count_(settings.Integer("directions")),
        most_landmarks_(settings.Integer("landmarks")),
        gamma_(settings.Number("gamma")),
        weight_(settings.Number("weight")) {}

  void Fit(const sdk::Call& call) override {
    directions_ = RoundedMatrix({TopDirections(call, direction_count_, kSvdIterations).data(),
                                 sdk::ColumnsOf(call.blocks()), direction_count_});
    const Matrix coordinates = Coordinates(call);
    landmarks_ = Landmarks(call, GridIn(coordinates), most_landmarks_, gamma_);
    const Cholesky factor = landmarks_.Factor(call);
    const float scale = std::sqrt(weight_ * landmarks_.spread());
    Matrix curves = Likenesses(call, coordinates, [&](Grid rows) {
      DenseMatrix columns(rows.columns, rows.rows);
      Copy(rows.Transposed(), columns.grid());
      factor.SolveDown(0, columns.grid());
      Copy(columns.grid().Transposed(), rows);
    });
    curves *= scale;
    model_ = solver_.Fit(call, Beside(call.blocks(), curves));
    // The weights take in the factor, so that they apply to plain likenesses.
    const Grid weights = model_.LastWeights(landmarks_.size());
    factor.SolveUp(weights);
    Matrix::Map(weights.data, weights.rows, weights.columns) *= scale;
  }

  void Apply(const sdk::Call& call) const override {
    const Matrix likenesses = Likenesses(call, Coordinates(call), [](Grid) {});
    model_.Score(call, Beside(call.blocks(), likenesses));
  }

  void Transfer(sdk::State& state) override { state(directions_, landmarks_, model_); }

 private:
  static std::vector<MaitreBlock> Beside(Blocks blocks, const Matrix& more) {
    std::vector<MaitreBlock> all(blocks.begin(), blocks.end());
    all.push_back(BlockOf(GridIn(more)));
    return all;
  }

  Matrix Coordinates(const sdk::Call& call) const {
    Matrix coordinates = Matrix::Zero(call.blocks().front().rows, direction_count_);
    directions_.AddProduct(call, call.blocks(), GridIn(coordinates));
    return coordinates;
  }

  // A row of likenesses for each row of coordinates. Runs of them pass through change(rows).
  template <typename Change>
  Matrix Likenesses(const sdk::Call& call, const Matrix& coordinates, const Change& change) const {
    const size_t rows = coordinates.rows();
    Matrix all(rows, landmarks_.size());
    call.ForEach((rows + kRowsAtOnce - 1) / kRowsAtOnce, [&](size_t i) {
      const size_t top = i * kRowsAtOnce;
      const size_t count = std::min(kRowsAtOnce, rows - top);
      DenseMatrix some = landmarks_.Likenesses(GridIn(coordinates).Rows(top, count));
      change(some.grid());
      Copy(some.grid(), GridIn(all).Rows(top, count));
    });
    return all;
  }

  LeastSquares solver_;
  size_t direction_count_;
  size_t most_landmarks_;
  float gamma_;
  float weight_;
  RoundedMatrix directions_;  // features x directions
  Landmarks landmarks_;
  LinearModel model_;  // Of the features, and then of the likenesses.
};

}  // namespace

const MaitreComponent* KernelRidgeComponent() { return sdk::Export<KernelRidge>(); }

}  // namespace maitre::plugins
