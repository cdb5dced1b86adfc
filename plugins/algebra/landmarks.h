#pragma once

#include <cstddef>
#include <vector>

#include "maitre/call.h"
#include "maitre/state.h"
#include "plugins/algebra/matrix.h"

namespace maitre::plugins {

// The landmarks of Nyström's method: a few points that summarise a cloud of points, so that any
// point can be described by its similarity to each of them. The similarity of two points is 1 / (1
// + gamma * d), where d is their squared distance divided by the cloud's total variance. Points are
// the rows of a matrix.
class Landmarks {
 public:
  Landmarks() = default;
  // Chooses up to `most` landmarks, as the centres of k-means clusters.
  Landmarks(const sdk::Call& call, const Matrix& cloud, size_t most, float gamma);

  size_t size() const { return squares_.size(); }

  // The mean squared distance of the cloud from its centre.
  float variance() const { return variance_; }

  // Returns points x landmarks. A point's row does not depend on the other points.
  Matrix Similarities(const Eigen::Ref<const Matrix>& points) const;

  // The Cholesky factor L of the landmarks' similarities to one another. If two points'
  // similarities to the landmarks are multiplied by the inverse of L, their inner product
  // approximates the similarity of the two points.
  Matrix Factor() const;

  void Transfer(sdk::State& state) { state(centre_, variance_, scale_, panels_, squares_); }

 private:
  // Centres and scales points, so that their similarity is 1 / (1 + squared distance).
  Matrix Standardised(const Eigen::Ref<const Matrix>& points) const;
  // Like Similarities, for points that are already standardised.
  Matrix Compare(const Eigen::Ref<const Matrix>& points) const;
  void Store(const Matrix& landmarks);

  std::vector<float> centre_;
  float variance_ = 0;
  float scale_ = 0;
  // The landmarks in panels of 64. Each panel is stored as dimensions x landmarks, so that a
  // product reads it in order.
  std::vector<float> panels_;
  std::vector<float> squares_;  // The squared length of each landmark.
};

}  // namespace maitre::plugins
