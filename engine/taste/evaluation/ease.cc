#include "engine/taste/evaluation/ease.h"

#include <Eigen/Cholesky>
#include <algorithm>

#include "engine/parallel.h"

namespace maitre {

std::vector<float> EaseWeights(std::vector<float> shared_users, size_t size, float ridge) {
  constexpr Eigen::Index kStrip = 128;
  const auto count = static_cast<Eigen::Index>(size);
  Eigen::Map<Eigen::MatrixXf> gram(shared_users.data(), count, count);
  gram.diagonal().array() += ridge;
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXf>> factorised(gram);  // In place.

  // The lower half of the inverse. A strip's columns need only the factor's corner below them.
  std::vector<float> weights(size * size);
  Eigen::Map<Eigen::MatrixXf> inverse(weights.data(), count, count);
  ParallelFor((count + kStrip - 1) / kStrip, [&](size_t strip) {
    const Eigen::Index first = strip * kStrip;
    const Eigen::Index rows = count - first;
    auto columns = inverse.block(first, first, rows, std::min(kStrip, rows));
    columns.setIdentity();
    const auto corner = gram.bottomRightCorner(rows, rows);
    corner.triangularView<Eigen::Lower>().solveInPlace(columns);
    corner.transpose().triangularView<Eigen::Upper>().solveInPlace(columns);
  });

  const Eigen::VectorXf diagonal = inverse.diagonal();
  for (Eigen::Index from = 0; from < count; ++from) {
    inverse(from, from) = 0;
    for (Eigen::Index to = from + 1; to < count; ++to) {
      inverse(from, to) = -inverse(to, from) / diagonal[from];
      inverse(to, from) /= -diagonal[to];
    }
  }
  return weights;
}

}  // namespace maitre
