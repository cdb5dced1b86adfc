#include "plugins/algebra/svd.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>

#include "maitre/hash.h"
#include "plugins/algebra/kernel.h"

namespace maitre::plugins {
namespace {

// Directions tracked beyond those wanted, so that the last wanted ones converge too.
constexpr Eigen::Index kSpareDirections = 24;
// A direction with less than this share of the first one's energy is rounding error.
constexpr float kLeastEnergy = 1e-6;

Matrix Orthonormal(const Matrix& columns) {
  const Eigen::HouseholderQR<Eigen::MatrixXf> qr(columns);
  return Eigen::MatrixXf(qr.householderQ() *
                         Eigen::MatrixXf::Identity(columns.rows(), columns.cols()));
}

}  // namespace

std::vector<float> TopDirections(const sdk::Call& call, int count, int iterations) {
  const Eigen::Index rows = call.blocks().front().rows;
  const Eigen::Index width = std::min(rows, count + kSpareDirections);
  const Kernel kernel(call, call.blocks(), (iterations + 1) * width);
  Matrix basis(rows, width);
  for (Eigen::Index i = 0; i < basis.size(); ++i) {
    basis.data()[i] = static_cast<int32_t>(sdk::Combine(call.seed(), i)) * 0x1p-31F;
  }
  for (int pass = 0; pass < iterations; ++pass) {
    basis = Orthonormal(kernel.Times(basis));
    call.ReportProgress((pass + 1.0) / (iterations + 1));
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> within(
      Eigen::MatrixXf(basis.transpose() * kernel.Times(basis)));

  // Right singular vectors are X' * u / sigma.
  Matrix mixture = Matrix::Zero(width, count);
  for (Eigen::Index i = 0; i < std::min<Eigen::Index>(count, width); ++i) {
    const float energy = within.eigenvalues()[width - 1 - i];
    if (energy <= kLeastEnergy * within.eigenvalues()[width - 1]) break;
    mixture.col(i) = within.eigenvectors().col(width - 1 - i) / std::sqrt(energy);
  }
  const Matrix directions = kernel.Weights(basis * mixture);
  return {directions.data(), directions.data() + directions.size()};
}

}  // namespace maitre::plugins
