#include <Eigen/Eigenvalues>
#include <algorithm>
#include <stdexcept>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/kernel.h"
#include "plugins/features/features.h"

namespace maitre::plugins {
namespace {

constexpr size_t kMaxColumns = 2000;
// A direction with less than this share of the greatest variance is rounding error.
constexpr float kLeastVariance = 1e-6;

class Whiten : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "whiten",
        .kind = MAITRE_TRANSFORM,
        .help = "Centres a dense block, and evens out the spread of its principal components.",
        .parameters = {sdk::Number("strength", "1", 0, 1,
                                   "1 makes the spreads equal; 0 leaves them."),
                       sdk::Number("length", "1", 0, 1e6,
                                   "The root mean square length of the training rows.")},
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
    Eigen::ArrayXf scales = (variances > kLeastVariance * variances.maxCoeff())
                                .select(variances.pow(-strength_ / 2), 0);
    if (const float spread = (variances * scales.square()).sum(); spread > 0)
      scales *= length_ / std::sqrt(spread);

    const Matrix turn = components.eigenvectors() * scales.matrix().asDiagonal();
    const Eigen::RowVectorXf shift = -means * turn;
    turn_.assign(turn.data(), turn.data() + turn.size());
    shift_.assign(shift.begin(), shift.end());
  }

  void Apply(const sdk::Call& call) const override {
    const std::span<float> out = call.WriteDense(call.blocks().front().rows, shift_.size());
    for (size_t at = 0; at < out.size(); at += shift_.size()) std::ranges::copy(shift_, &out[at]);
    AddProduct(call, call.blocks(), turn_.data(), shift_.size(), out.data());
  }

  void Transfer(sdk::State& state) override { state(turn_, shift_); }

 private:
  float strength_;
  float length_;
  std::vector<float> turn_;  // columns x columns
  std::vector<float> shift_;
};

}  // namespace

const MaitreComponent* WhitenComponent() { return sdk::Export<Whiten>(); }

}  // namespace maitre::plugins
