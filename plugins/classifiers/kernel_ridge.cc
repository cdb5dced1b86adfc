// Text has thousands of weak directions, and a few dozen strong ones that interact: "bar" implies
// different hours beside "wine" than beside "sushi". So the kernel is linear in all the features,
// and nonlinear only in the top singular directions. On reviews that is as accurate as a Gaussian
// kernel on all features, and a prediction need not visit the training rows.
#include <cmath>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/bfloat16_matrix.h"
#include "plugins/algebra/landmarks.h"
#include "plugins/algebra/svd.h"
#include "plugins/classifiers/classifiers.h"
#include "plugins/classifiers/least_squares.h"

namespace maitre::plugins {
namespace {

constexpr int kSvdIterations = 2;
constexpr size_t kRowsAtOnce = 64;
// BLAS copies the factor for each triangular solve, so a solve takes this many rows.
constexpr size_t kRowsPerSolve = 512;

class KernelRidge : public sdk::Component {
 public:
  static sdk::Description Describe() {
    // The defaults were chosen by leave-one-out error on the hours of Yelp's restaurants.
    std::vector<MaitreParameter> parameters = LeastSquares::Parameters();
    parameters.insert(
        parameters.end(),
        {sdk::Integer("directions", "64", 1, 1024,
                      "The number of top singular directions that the nonlinear kernel uses."),
         sdk::Integer("landmarks", "1024", 1, 8192,
                      "The maximum number of landmarks (k-means centres) that approximate the "
                      "nonlinear kernel."),
         sdk::Number("gamma", "0.7", 1e-3, 100,
                     "How fast similarity falls with distance. The kernel is 1 / (1 + gamma * "
                     "squared distance / total variance)."),
         sdk::Number("weight", "4.5", 0, 1e3,
                     "The weight of the nonlinear kernel, relative to the linear kernel in the "
                     "same directions.")});
    return {
        .name = "kernel_ridge",
        .kind = MAITRE_CLASSIFIER,
        .help =
            "Ridge regression that combines a linear kernel on all features with a nonlinear "
            "kernel on a few main directions of the features, found by SVD.",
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
    directions_ = Bfloat16Matrix(TopDirections(call, direction_count_, kSvdIterations).data(),
                                 sdk::ColumnsOf(call.blocks()), direction_count_);
    const Matrix coordinates = Coordinates(call);
    landmarks_ = Landmarks(call, coordinates, most_landmarks_, gamma_);
    const Matrix factor = landmarks_.Factor();
    const auto transposed = factor.transpose().triangularView<Eigen::Upper>();
    const float scale = std::sqrt(weight_ * landmarks_.variance());
    Matrix nystrom_features = Similarities(call, coordinates);
    ForBatches(call, coordinates.rows(), kRowsPerSolve, [&](size_t top, size_t count) {
      transposed.solveInPlace<Eigen::OnTheRight>(nystrom_features.middleRows(top, count));
    });
    nystrom_features *= scale;
    model_ = solver_.Fit(call, Beside(call.blocks(), nystrom_features));
    // The inverse factor is multiplied into the weights, so that Apply can use plain similarities.
    Eigen::Map<Matrix> weights = model_.LastWeights(landmarks_.size());
    weights = scale * transposed.solve(weights);
  }

  void Apply(const sdk::Call& call) const override {
    const Matrix similarities = Similarities(call, Coordinates(call));
    model_.Score(call, Beside(call.blocks(), similarities));
  }

  void Transfer(sdk::State& state) override { state(directions_, landmarks_, model_); }

 private:
  static std::vector<MaitreBlock> Beside(Blocks blocks, const Matrix& more) {
    std::vector<MaitreBlock> all(blocks.begin(), blocks.end());
    all.push_back(BlockOf(more));
    return all;
  }

  Matrix Coordinates(const sdk::Call& call) const {
    Matrix coordinates = Matrix::Zero(call.blocks().front().rows, direction_count_);
    directions_.AddProduct(call, call.blocks(), coordinates.data());
    return coordinates;
  }

  // Returns each row's similarity to each landmark.
  Matrix Similarities(const sdk::Call& call, const Matrix& coordinates) const {
    Matrix all(coordinates.rows(), landmarks_.size());
    ForBatches(call, all.rows(), kRowsAtOnce, [&](size_t top, size_t count) {
      all.middleRows(top, count) = landmarks_.Similarities(coordinates.middleRows(top, count));
    });
    return all;
  }

  LeastSquares solver_;
  size_t direction_count_;
  size_t most_landmarks_;
  float gamma_;
  float weight_;
  Bfloat16Matrix directions_;  // features x directions
  Landmarks landmarks_;
  LinearModel model_;  // Its inputs are the features, followed by the similarities.
};

}  // namespace

const MaitreComponent* KernelRidgeComponent() { return sdk::Export<KernelRidge>(); }

}  // namespace maitre::plugins
