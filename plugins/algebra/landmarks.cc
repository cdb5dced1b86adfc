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
// On reviews, these rounds of k-means are worth as much as twice the landmarks drawn at random.
constexpr int kRounds = 3;
// Added to a landmark's likeness to itself, as two may be in one place.
constexpr float kJitter = 1e-3;

// From a point's inner products with others, and the squared lengths of all.
MAITRE_VECTORISED void ToLikenesses(std::span<float> products, float square,
                                    const float* __restrict other_squares) {
  for (size_t i = 0; i < products.size(); ++i)
    products[i] = 1 / (1 + std::max(0.0F, square + other_squares[i] - 2 * products[i]));
}

float SquareOf(std::span<const float> point) {
  return Dot(point.data(), point.data(), point.size());
}

template <typename Value>
GridOf<Value> PanelAt(Value* panels, size_t dimensions, size_t count, size_t first) {
  return {panels + first * dimensions, dimensions, std::min(kPanel, count - first)};
}

DenseMatrix DrawRows(ConstGrid points, size_t count, Random random) {
  std::vector<uint32_t> order(points.rows);
  std::iota(order.begin(), order.end(), 0);
  DenseMatrix drawn(count, points.columns);
  for (size_t i = 0; i < count; ++i) {
    std::swap(order[i], order[i + random.Below(order.size() - i)]);
    Copy(points.Rows(order[i], 1), drawn.grid().Rows(i, 1));
  }
  return drawn;
}

// Moves each centre to the mean of its points, if it has any.
void MoveToMeans(ConstGrid points, std::span<const uint32_t> owners, Grid centres) {
  std::vector<float> counts(centres.rows);
  for (size_t row = 0; row < points.rows; ++row) {
    const float share = 1 / ++counts[owners[row]];
    const std::span<float> centre = centres.Row(owners[row]);
    for (size_t i = 0; i < centre.size(); ++i) centre[i] += share * (points(row, i) - centre[i]);
  }
}

}  // namespace

Landmarks::Landmarks(const sdk::Call& call, ConstGrid cloud, size_t most, float gamma)
    : centre_(cloud.columns), scale_(1) {
  MoveToMeans(cloud, std::vector<uint32_t>(cloud.rows), {centre_.data(), 1, centre_.size()});
  const DenseMatrix centred = Standardised(cloud);
  for (size_t row = 0; row < cloud.rows; ++row)
    spread_ += SquareOf(centred.grid().Row(row)) / cloud.rows;
  scale_ = std::isnormal(gamma / spread_) ? std::sqrt(gamma / spread_) : 0;

  const DenseMatrix points = Standardised(cloud);
  DenseMatrix places = DrawRows(points.grid(), std::min(most, cloud.rows), {call.seed(), 0});
  Place(places.grid());
  std::vector<uint32_t> nearest(cloud.rows);
  for (int round = 0; round < kRounds && size() < cloud.rows; ++round) {
    call.ForEach((cloud.rows + kPanel - 1) / kPanel, [&](size_t i) {
      const size_t count = std::min(kPanel, cloud.rows - i * kPanel);
      const DenseMatrix likenesses = Compare(points.grid().Rows(i * kPanel, count));
      for (size_t row = 0; row < count; ++row) {
        const std::span<const float> each = likenesses.grid().Row(row);
        nearest[i * kPanel + row] = std::ranges::max_element(each) - each.begin();
      }
    });
    MoveToMeans(points.grid(), nearest, places.grid());
    Place(places.grid());
  }
}

DenseMatrix Landmarks::Likenesses(ConstGrid points) const {
  return Compare(Standardised(points).grid());
}

Cholesky Landmarks::Factor(const sdk::Call& call) const {
  std::vector<float> places(size() * centre_.size());
  const Grid rows = {places.data(), size(), centre_.size()};
  for (size_t first = 0; first < size(); first += kPanel) {
    const ConstGrid panel = PanelAt(panels_.data(), centre_.size(), size(), first);
    Copy(panel.Transposed(), rows.Rows(first, panel.columns));
  }
  const MaitreBlock block = BlockOf(rows);
  Symmetric kernel = Symmetric::Gram(call, {&block, 1});
  kernel.Transform(call, [&](size_t row, size_t first, std::span<float> products) {
    ToLikenesses(products, squares_[row], &squares_[first]);
    if (row - first < products.size()) products[row - first] = 1 + kJitter;
  });
  std::optional<Cholesky> factor = Cholesky::Of(call, std::move(kernel));
  if (!factor)
    throw std::invalid_argument("gamma is too large for rows that lie so far apart; lower it");
  return *std::move(factor);
}

DenseMatrix Landmarks::Standardised(ConstGrid points) const {
  DenseMatrix standard(points.rows, points.columns);
  const Grid out = standard.grid();
  for (size_t row = 0; row < points.rows; ++row) {
    for (size_t i = 0; i < points.columns; ++i)
      out(row, i) = scale_ * (points(row, i) - centre_[i]);
  }
  return standard;
}

DenseMatrix Landmarks::Compare(ConstGrid points) const {
  DenseMatrix likenesses(points.rows, size());
  for (size_t first = 0; first < size(); first += kPanel) {
    const ConstGrid panel = PanelAt(panels_.data(), points.columns, size(), first);
    AddProduct(points, panel, likenesses.grid().Columns(first, panel.columns));
  }
  for (size_t row = 0; row < points.rows; ++row)
    ToLikenesses(likenesses.grid().Row(row), SquareOf(points.Row(row)), squares_.data());
  return likenesses;
}

void Landmarks::Place(ConstGrid landmarks) {
  panels_.resize(landmarks.rows * landmarks.columns);
  squares_.resize(landmarks.rows);
  for (size_t first = 0; first < size(); first += kPanel) {
    const Grid panel = PanelAt(panels_.data(), landmarks.columns, size(), first);
    Copy(landmarks.Rows(first, panel.columns).Transposed(), panel);
  }
  for (size_t i = 0; i < size(); ++i) squares_[i] = SquareOf(landmarks.Row(i));
}

}  // namespace maitre::plugins
