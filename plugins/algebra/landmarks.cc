#include "plugins/algebra/landmarks.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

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

template <typename Value>
BasicMatrixView<Value> PanelAt(Value* panels, size_t dimensions, size_t count, size_t first) {
  return {panels + first * dimensions, dimensions, std::min(kPanel, count - first)};
}

DenseMatrix DrawRows(ConstMatrixView points, size_t count, Random random) {
  std::vector<uint32_t> order(points.rows);
  std::iota(order.begin(), order.end(), 0);
  DenseMatrix drawn(count, points.columns);
  for (size_t i = 0; i < count; ++i)
    Copy(points.Rows(random.DrawInto(order, i), 1), drawn.view().Rows(i, 1));
  return drawn;
}

// Moves each centre to the mean of its points, if it has any.
void MoveToMeans(ConstMatrixView points, std::span<const uint32_t> owners, MatrixView centres) {
  std::vector<float> counts(centres.rows);
  for (size_t row = 0; row < points.rows; ++row) {
    const float share = 1 / ++counts[owners[row]];
    const std::span<float> centre = centres.Row(owners[row]);
    for (size_t i = 0; i < centre.size(); ++i) centre[i] += share * (points(row, i) - centre[i]);
  }
}

}  // namespace

Landmarks::Landmarks(const sdk::Call& call, ConstMatrixView cloud, size_t most, float gamma)
    : centre_(cloud.columns), scale_(1) {
  MoveToMeans(cloud, std::vector<uint32_t>(cloud.rows), {centre_.data(), 1, centre_.size()});
  const DenseMatrix centred = Standardised(cloud);
  for (size_t row = 0; row < cloud.rows; ++row)
    variance_ += SquareOf(centred.view().Row(row)) / cloud.rows;
  scale_ = std::isnormal(gamma / variance_) ? std::sqrt(gamma / variance_) : 0;

  const DenseMatrix points = Standardised(cloud);
  DenseMatrix centres = DrawRows(points.view(), std::min(most, cloud.rows), {call.seed(), 0});
  Store(centres.view());
  std::vector<uint32_t> nearest(cloud.rows);
  for (int round = 0; round < kRounds && size() < cloud.rows; ++round) {
    call.ForEach((cloud.rows + kPanel - 1) / kPanel, [&](size_t i) {
      const size_t count = std::min(kPanel, cloud.rows - i * kPanel);
      const DenseMatrix similarities = Compare(points.view().Rows(i * kPanel, count));
      for (size_t row = 0; row < count; ++row) {
        const std::span<const float> each = similarities.view().Row(row);
        nearest[i * kPanel + row] = std::ranges::max_element(each) - each.begin();
      }
    });
    MoveToMeans(points.view(), nearest, centres.view());
    Store(centres.view());
  }
}

DenseMatrix Landmarks::Similarities(ConstMatrixView points) const {
  return Compare(Standardised(points).view());
}

Cholesky Landmarks::Factor(const sdk::Call& call) const {
  std::vector<float> centres(size() * centre_.size());
  const MatrixView rows = {centres.data(), size(), centre_.size()};
  for (size_t first = 0; first < size(); first += kPanel) {
    const ConstMatrixView panel = PanelAt(panels_.data(), centre_.size(), size(), first);
    Copy(panel.Transposed(), rows.Rows(first, panel.columns));
  }
  const MaitreBlock block = BlockOf(rows);
  SymmetricMatrix kernel = SymmetricMatrix::Gram(call, {&block, 1});
  kernel.Transform(call, [&](size_t row, size_t first, std::span<float> products) {
    ToSimilarities(products, squares_[row], &squares_[first]);
    if (row - first < products.size()) products[row - first] = 1 + kJitter;
  });
  std::optional<Cholesky> factor = Cholesky::Of(call, std::move(kernel));
  if (!factor)
    throw std::invalid_argument("gamma is too large for rows that lie so far apart; lower it");
  return *std::move(factor);
}

DenseMatrix Landmarks::Standardised(ConstMatrixView points) const {
  DenseMatrix standard(points.rows, points.columns);
  const MatrixView out = standard.view();
  for (size_t row = 0; row < points.rows; ++row) {
    for (size_t i = 0; i < points.columns; ++i)
      out(row, i) = scale_ * (points(row, i) - centre_[i]);
  }
  return standard;
}

DenseMatrix Landmarks::Compare(ConstMatrixView points) const {
  DenseMatrix similarities(points.rows, size());
  for (size_t first = 0; first < size(); first += kPanel) {
    const ConstMatrixView panel = PanelAt(panels_.data(), points.columns, size(), first);
    AddProduct(points, panel, similarities.view().Columns(first, panel.columns));
  }
  for (size_t row = 0; row < points.rows; ++row)
    ToSimilarities(similarities.view().Row(row), SquareOf(points.Row(row)), squares_.data());
  return similarities;
}

void Landmarks::Store(ConstMatrixView landmarks) {
  panels_.resize(landmarks.rows * landmarks.columns);
  squares_.resize(landmarks.rows);
  for (size_t first = 0; first < size(); first += kPanel) {
    const MatrixView panel = PanelAt(panels_.data(), landmarks.columns, size(), first);
    Copy(landmarks.Rows(first, panel.columns).Transposed(), panel);
  }
  for (size_t i = 0; i < size(); ++i) squares_[i] = SquareOf(landmarks.Row(i));
}

}  // namespace maitre::plugins
