// Text has thousands of weak directions, and a few dozen strong ones that interact: "bar" implies
// different hours beside "wine" than beside "sushi". So the kernel is linear in all the features,
// and nonlinear only in the top singular directions. On reviews that is as accurate as a Gaussian
// kernel on all features, and a prediction need not visit the training rows.
#include <algorithm>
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
            "Ridge regression with a linear kernel on all features, plus a nonlinear kernel on "
            "their top singular directions.",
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
    directions_ = Bfloat16Matrix({TopDirections(call, direction_count_, kSvdIterations).data(),
                                  sdk::ColumnsOf(call.blocks()), direction_count_});
    const Matrix coordinates = Coordinates(call);
    landmarks_ = Landmarks(call, ViewOf(coordinates), most_landmarks_, gamma_);
    const Cholesky factor = landmarks_.Factor(call);
    const float scale = std::sqrt(weight_ * landmarks_.variance());
    Matrix nystrom_features = Similarities(call, coordinates, [&](MatrixView rows) {
      DenseMatrix columns(rows.columns, rows.rows);
      Copy(rows.Transposed(), columns.view());
      factor.ForwardSubstitute(0, columns.view());
      Copy(columns.view().Transposed(), rows);
    });
    nystrom_features *= scale;
    model_ = solver_.Fit(call, Beside(call.blocks(), nystrom_features));
    // The inverse factor is multiplied into the weights, so that Apply can use plain similarities.
    const MatrixView weights = model_.LastWeights(landmarks_.size());
    factor.BackSubstitute(weights);
    Matrix::Map(weights.data, weights.rows, weights.columns) *= scale;
  }

  void Apply(const sdk::Call& call) const override {
    const Matrix similarities = Similarities(call, Coordinates(call), [](MatrixView) {});
    model_.Score(call, Beside(call.blocks(), similarities));
  }

  void Transfer(sdk::State& state) override { state(directions_, landmarks_, model_); }

 private:
  static std::vector<MaitreBlock> Beside(Blocks blocks, const Matrix& more) {
    std::vector<MaitreBlock> all(blocks.begin(), blocks.end());
    all.push_back(BlockOf(ViewOf(more)));
    return all;
  }

  Matrix Coordinates(const sdk::Call& call) const {
    Matrix coordinates = Matrix::Zero(call.blocks().front().rows, direction_count_);
    directions_.AddProduct(call, call.blocks(), ViewOf(coordinates));
    return coordinates;
  }

  // Returns each row's similarity to each landmark. change(rows) may alter each batch of rows
  // first.
  template <typename Change>
  Matrix Similarities(const sdk::Call& call, const Matrix& coordinates,
                      const Change& change) const {
    const size_t rows = coordinates.rows();
    Matrix all(rows, landmarks_.size());
    call.ForEach((rows + kRowsAtOnce - 1) / kRowsAtOnce, [&](size_t i) {
      const size_t top = i * kRowsAtOnce;
      const size_t count = std::min(kRowsAtOnce, rows - top);
      DenseMatrix some = landmarks_.Similarities(ViewOf(coordinates).Rows(top, count));
      change(some.view());
      Copy(some.view(), ViewOf(all).Rows(top, count));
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
