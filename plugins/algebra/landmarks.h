#pragma once

#include <cstddef>
#include <vector>

#include "maitre/call.h"
#include "maitre/state.h"
#include "plugins/algebra/cholesky.h"
#include "plugins/algebra/dense.h"

namespace maitre::plugins {

// Places among a cloud of points, which describe any point by its likeness to each of them. Two
// points have the likeness 1 / (1 + gamma * d), where d is their squared distance over the cloud's
// spread. Points are the rows of a grid.
class Landmarks {
 public:
  Landmarks() = default;
  // The centres of up to `most` clusters, by k-means.
  Landmarks(const sdk::Call& call, ConstGrid cloud, size_t most, float gamma);

  size_t size() const { return squares_.size(); }

  // The mean squared distance of the cloud from its centre.
  float spread() const { return spread_; }

  // Gives each point a row of likenesses, which is the same in any batch.
  DenseMatrix Likenesses(ConstGrid points) const;

  // The factor L of the landmarks' likenesses to one another. Divided by L, the likenesses of two
  // points have about their own likeness as their inner product. This is Nyström's method.
  Cholesky Factor(const sdk::Call& call) const;

  void Transfer(sdk::State& state) { state(centre_, spread_, scale_, panels_, squares_); }

 private:
  // Points around the origin, at a scale where likeness is 1 / (1 + squared distance).
  DenseMatrix Standardised(ConstGrid points) const;
  // For standardised points.
  DenseMatrix Compare(ConstGrid points) const;
  void Place(ConstGrid landmarks);

  std::vector<float> centre_;
  float spread_ = 0;
  float scale_ = 0;
  // Runs of landmarks, each as dimensions x landmarks, so that one point reads them straight
  // through.
  std::vector<float> panels_;
  std::vector<float> squares_;  // The squared length of each.
};

}  // namespace maitre::plugins
