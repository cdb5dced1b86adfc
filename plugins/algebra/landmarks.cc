#include "plugins/algebra/landmarks.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "plugins/algebra/products.h"
#include "plugins/algebra/random.h"
#include "plugins/algebra/vectorised.h"

namespace maitre::plugins {
namespace {

constexpr size_t kPanel = 64;
// Rounds of k-means. On reviews, they help as much as doubling the number of random landmarks.
constexpr int kRounds = 3;
// Added to the diagonal of the landmarks' kernel. It keeps the kernel positive definite when two
// landmarks coincide.
constexpr float kJitter = 1e-3;

// Turns a point's inner products with other points into similarities, in place. `square` and
// `other_squares` are the squared lengths of the points.
MAITRE_VECTORISED void ToSimilarities(std::span<float> products, float square,
                                      const float* __restrict other_squares) {
  for (size_t i = 0; i < products.size(); ++i)
    products[i] = 1 / (1 + std::max(0.0F, square + other_squares[i] - 2 * products[i]));
}

float SquareOf(std::span<const float> point) {
  return Dot(point.data(), point.data(), point.size());
}

// The panel that starts with landmark `first`, as dimensions x landmarks.
auto PanelAt(auto* panels, size_t dimensions, size_t count, size_t first) {
  return Matrix::Map(panels + first * dimensions, dimensions, std::min(kPanel, count - first));
}

Matrix DrawRows(const Matrix& points, size_t count, Random random) {
  std::vector<uint32_t> order(points.rows());
  std::iota(order.begin(), order.end(), 0);
  Matrix drawn(count, points.cols());
  for (size_t i = 0; i < count; ++i) drawn.row(i) = points.row(random.DrawInto(order, i));
  return drawn;
}

// Moves each centre to the mean of its points, if it has any.
void MoveToMeans(const Matrix& points, std::span<const uint32_t> owners, Matrix& centres) {
  std::vector<float> counts(centres.rows());
  for (size_t row = 0; row < owners.size(); ++row)
    centres.row(owners[row]) +=
        (points.row(row) - centres.row(owners[row])) / ++counts[owners[row]];
}

}  // namespace

Landmarks::Landmarks(const sdk::Call& call, const Matrix& cloud, size_t most, float gamma) {
  const size_t rows = cloud.rows();
  const Eigen::RowVectorXf mean = cloud.cast<double>().colwise().mean().cast<float>();
  centre_.assign(mean.begin(), mean.end());
  variance_ = (cloud.rowwise() - mean).rowwise().squaredNorm().mean();
  scale_ = std::isnormal(gamma / variance_) ? std::sqrt(gamma / variance_) : 0;

  const Matrix points = Standardised(cloud);
  Matrix centres = DrawRows(points, std::min(most, rows), {call.seed(), 0});
  Store(centres);
  std::vector<uint32_t> nearest(rows);
  for (int round = 0; round < kRounds && size() < rows; ++round) {
    ForBatches(call, rows, kPanel, [&](size_t top, size_t count) {
      const Matrix similarities = Compare(points.middleRows(top, count));
      for (size_t row = 0; row < count; ++row) similarities.row(row).maxCoeff(&nearest[top + row]);
    });
    MoveToMeans(points, nearest, centres);
    Store(centres);
  }
}

Matrix Landmarks::Similarities(const Eigen::Ref<const Matrix>& points) const {
  return Compare(Standardised(points));
}

Matrix Landmarks::Factor() const {
  Matrix centres(size(), centre_.size());
  for (size_t first = 0; first < size(); first += kPanel) {
    const auto panel = PanelAt(panels_.data(), centre_.size(), size(), first);
    centres.middleRows(first, panel.cols()) = panel.transpose();
  }
  Matrix kernel = Compare(centres);
  kernel.diagonal().setConstant(1 + kJitter);
  const Eigen::LLT<Matrix> factor(kernel);
  if (factor.info() != Eigen::Success || !factor.matrixLLT().allFinite())
    throw std::invalid_argument("gamma is too large for rows that lie so far apart; lower it");
  return factor.matrixL();
}

Matrix Landmarks::Standardised(const Eigen::Ref<const Matrix>& points) const {
  return scale_ * (points.rowwise() - Eigen::RowVectorXf::Map(centre_.data(), centre_.size()));
}

Matrix Landmarks::Compare(const Eigen::Ref<const Matrix>& points) const {
  Matrix similarities = Matrix::Zero(points.rows(), size());
  for (size_t first = 0; first < size(); first += kPanel) {
    const auto panel = PanelAt(panels_.data(), centre_.size(), size(), first);
    for (Eigen::Index row = 0; row < points.rows(); ++row) {
      AddRowProduct({nullptr, points.row(row).data(), centre_.size()}, panel.data(),
                    RowSpan(similarities, row).subspan(first, panel.cols()));
    }
  }
  for (Eigen::Index row = 0; row < points.rows(); ++row)
    ToSimilarities(RowSpan(similarities, row), SquareOf(RowSpan(points, row)), squares_.data());
  return similarities;
}

void Landmarks::Store(const Matrix& landmarks) {
  panels_.resize(landmarks.size());
  squares_.resize(landmarks.rows());
  for (size_t first = 0; first < size(); first += kPanel) {
    auto panel = PanelAt(panels_.data(), centre_.size(), size(), first);
    panel = landmarks.middleRows(first, panel.cols()).transpose();
  }
  for (size_t i = 0; i < size(); ++i) squares_[i] = SquareOf(RowSpan(landmarks, i));
}

}  // namespace maitre::plugins
