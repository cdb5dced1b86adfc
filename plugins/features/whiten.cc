#include <Eigen/Eigenvalues>
#include <algorithm>
#include <stdexcept>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/matrix.h"
#include "plugins/algebra/products.h"
#include "plugins/features/features.h"

namespace maitre::plugins {
namespace {

constexpr size_t kMaxColumns = 2000;
// A direction with less than this share of the greatest variance is rounding error.
constexpr float kMinVariance = 1e-6;

class Whiten : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "whiten",
        .kind = MAITRE_TRANSFORM,
        .help =
            "PCA whitening: centres a dense block, and evens out the variances of its principal "
            "components.",
        .parameters =
            {sdk::Number("strength", "1", 0, 1,
                         "How far to even out the variances. 1 makes them equal, and 0 leaves them "
                         "as they are."),
             sdk::Number(
                 "length", "1", 0, 1e6,
                 "Scale the output so that the training rows have this root mean square length.")},
    };
  }

  explicit Whiten(const sdk::Settings& settings)
      : strength_(settings.Number("strength")), length_(settings.Number("length")) {}

  void Fit(const sdk::Call& call) override {
    const MaitreBlock& block = call.blocks().front();
    if (block.starts != nullptr || block.columns == 0 || block.columns > kMaxColumns) {
      throw std::invalid_argument(
          "it takes a dense block of up to 2,000 columns, such as lsi gives");
    }
    Matrix rows(block.rows, block.columns);
    for (uint32_t row = 0; row < block.rows; ++row)
      std::copy_n(sdk::RowOf(block, row).values, block.columns, rows.row(row).data());
    const Eigen::RowVectorXf means = rows.colwise().mean();
    rows.rowwise() -= means;
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> components(
        Eigen::MatrixXf(rows.transpose() * rows / block.rows));
    const Eigen::ArrayXf variances = components.eigenvalues();
    Eigen::ArrayXf scales =
        (variances > kMinVariance * variances.maxCoeff()).select(variances.pow(-strength_ / 2), 0);
    if (const float variance = (variances * scales.square()).sum(); variance > 0)
      scales *= length_ / std::sqrt(variance);

    const Matrix projection = components.eigenvectors() * scales.matrix().asDiagonal();
    const Eigen::RowVectorXf shift = -means * projection;
    projection_.assign(projection.data(), projection.data() + projection.size());
    shift_.assign(shift.begin(), shift.end());
  }

  void Apply(const sdk::Call& call) const override {
    const std::span<float> out = call.WriteDense(call.blocks().front().rows, shift_.size());
    for (size_t at = 0; at < out.size(); at += shift_.size()) std::ranges::copy(shift_, &out[at]);
    AddProduct(call, call.blocks(), projection_.data(), shift_.size(), out.data());
  }

  void Transfer(sdk::State& state) override { state(projection_, shift_); }

 private:
  float strength_;
  float length_;
  std::vector<float> projection_;  // columns x columns
  std::vector<float> shift_;
};

}  // namespace

const MaitreComponent* WhitenComponent() { return sdk::Export<Whiten>(); }

}  // namespace maitre::plugins
