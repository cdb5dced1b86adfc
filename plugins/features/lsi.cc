#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/kernel.h"
#include "plugins/features/features.h"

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

// A truncated SVD by subspace iteration, which takes all directions through the data together.
class Lsi : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "lsi",
        .kind = MAITRE_TRANSFORM,
        .help = "Latent semantic indexing: a row's coordinates on the top singular vectors.",
        .parameters = {sdk::Integer("topics", "50", 1, 2000, "How many dimensions."),
                       sdk::Integer("iterations", "6", 1, 1000,
                                    "Passes over the data; more is more exact.")},
    };
  }

  explicit Lsi(const sdk::Settings& settings)
      : topics_(settings.Integer("topics")), iterations_(settings.Integer("iterations")) {}

  void Fit(const sdk::Call& call) override {
    const Eigen::Index rows = call.blocks().front().rows;
    const Eigen::Index width = std::min(rows, topics_ + kSpareDirections);
    const Kernel kernel(call, call.blocks(), (iterations_ + 1) * width);
    Matrix basis(rows, width);
    for (Eigen::Index i = 0; i < basis.size(); ++i) {
      basis.data()[i] = static_cast<int32_t>(sdk::Combine(call.seed(), i)) * 0x1p-31F;
    }
    for (int pass = 0; pass < iterations_; ++pass) {
      basis = Orthonormal(kernel.Times(basis));
      call.ReportProgress((pass + 1.0) / (iterations_ + 1));
    }
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> within(
        Eigen::MatrixXf(basis.transpose() * kernel.Times(basis)));

    // Right singular vectors are X' * u / sigma. Topics that the data cannot fill stay zero.
    Matrix mixture = Matrix::Zero(width, topics_);
    for (Eigen::Index topic = 0; topic < std::min(topics_, width); ++topic) {
      const float energy = within.eigenvalues()[width - 1 - topic];
      if (energy <= kLeastEnergy * within.eigenvalues()[width - 1]) break;
      mixture.col(topic) = within.eigenvectors().col(width - 1 - topic) / std::sqrt(energy);
    }
    const Matrix directions = kernel.Weights(basis * mixture);
    directions_.assign(directions.data(), directions.data() + directions.size());
  }

  void Apply(const sdk::Call& call) const override {
    const std::span<float> out = call.WriteDense(call.blocks().front().rows, topics_);
    AddProduct(call, call.blocks(), directions_.data(), topics_, out.data());
  }

  void Transfer(sdk::State& state) override { state(directions_); }

 private:
  Eigen::Index topics_;
  int iterations_;
  std::vector<float> directions_;  // features x topics
};

}  // namespace

const MaitreComponent* LsiComponent() { return sdk::Export<Lsi>(); }

}  // namespace maitre::plugins
