#include <cmath>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/stored_rows.h"
#include "plugins/algebra/svd.h"
#include "plugins/classifiers/classifiers.h"
#include "plugins/classifiers/least_squares.h"

namespace maitre::plugins {
namespace {

// On reviews, this many win back half of what a linear model loses, for a third more time.
constexpr size_t kDirections = 32;
constexpr size_t kProducts = kDirections * (kDirections + 1) / 2;

class KernelRidge : public sdk::Component {
 public:
  static sdk::Description Describe() {
    std::vector<MaitreParameter> parameters = LeastSquares::Parameters("0.1");
    parameters.push_back(
        sdk::Number("gamma", "0.3", 1e-9, 1e3, "The kernel is exp(-gamma * squared distance)."));
    return {
        .name = "kernel_ridge",
        .kind = MAITRE_CLASSIFIER,
        .help =
            "Ridge regression with a Gaussian kernel. The iterative solver fits an expansion of "
            "it.",
        .parameters = parameters,
    };
  }

  explicit KernelRidge(const sdk::Settings& settings)
      : solver_(settings), gamma_(settings.Number("gamma")) {}

  void Fit(const sdk::Call& call) override {
    if (!solver_.IsExact(call)) {
      directions_ = TopDirections(call, kDirections, 2);
      const std::vector<float> coordinates = Coordinates(call);
      centre_.resize(kDirections);
      for (size_t at = 0; at < coordinates.size(); ++at)
        centre_[at % kDirections] += coordinates[at] / call.labels().rows;
      model_ =
          solver_.FitIteratively(call, Expand(call, coordinates).blocks, ExpansionLambda(call));
      return;
    }
    Symmetric kernel = Symmetric::Gram(call, call.blocks());
    const std::vector<float> squares = kernel.Diagonal();
    kernel.Transform(call, [&](size_t row, size_t first, std::span<float> products) {
      ToGaussian(products, squares[row], &squares[first]);
    });
    model_ = solver_.FitKernel(call, std::move(kernel));
    training_ = RoundedRows(call.blocks());
  }

  void Apply(const sdk::Call& call) const override {
    if (training_.size() == 0) {
      model_.Score(call, Expand(call, Coordinates(call)).blocks);
      return;
    }
    const size_t outputs = model_.outputs();
    const std::span<float> out = call.WriteDense(call.blocks().front().rows, outputs);
    call.ForRanges(call.blocks().front().rows, [&](size_t begin, size_t end) {
      std::vector<float> kernel(training_.size());
      for (size_t row = begin; row < end; ++row) {
        const float square = training_.Compare(call.blocks(), row, kernel);
        ToGaussian(kernel, square, training_.squares().data());
        model_.ScoreRow({nullptr, kernel.data(), training_.size()},
                        out.subspan(row * outputs, outputs));
      }
    });
  }

  void Transfer(sdk::State& state) override { state(model_, training_, directions_, centre_); }

 private:
  // The call's blocks, and one more of their products.
  struct Expansion {
    std::vector<float> products;
    std::vector<MaitreBlock> blocks;
  };

  // Turns a row's inner products with others into kernel values, given their squared lengths.
  void ToGaussian(std::span<float> products, float square, const float* other_squares) const {
    auto values = Eigen::ArrayXf::Map(products.data(), products.size());
    const auto others = Eigen::ArrayXf::Map(other_squares, products.size());
    values = (gamma_ * (2 * values - others - square)).max(-60).exp();
  }

  std::vector<float> Coordinates(const sdk::Call& call) const {
    std::vector<float> coordinates(call.blocks().front().rows * kDirections);
    AddProduct(call, call.blocks(), directions_.data(), kDirections, coordinates.data());
    return coordinates;
  }

  // In many dimensions all rows are about equally far apart, so between different rows the kernel
  // is close to its Taylor series at that distance. The linear term is the features themselves, and
  // the quadratic term matters only along their strongest directions.
  Expansion Expand(const sdk::Call& call, const std::vector<float>& coordinates) const {
    const uint32_t rows = call.blocks().front().rows;
    Expansion expansion = {{}, {call.blocks().begin(), call.blocks().end()}};
    expansion.products.reserve(rows * kProducts);
    for (size_t at = 0; at < coordinates.size(); at += kDirections) {
      for (size_t i = 0; i < kDirections; ++i) {
        const float left = std::sqrt(2 * gamma_) * (coordinates[at + i] - centre_[i]);
        for (size_t j = 0; j <= i; ++j)
          expansion.products.push_back(left * (coordinates[at + j] - centre_[j]));
        expansion.products.back() *= std::sqrt(0.5F);
      }
    }
    expansion.blocks.push_back(
        {.rows = rows, .columns = kProducts, .values = expansion.products.data()});
    return expansion;
  }

  // What the kernel has over its linear term between a row and itself acts as more penalty.
  float ExpansionLambda(const sdk::Call& call) const {
    const double distance = std::min(2 * gamma_ * SpreadOf(call.blocks()), 10.0);
    const double slope = 2 * gamma_ * std::exp(-distance);
    return (solver_.lambda() + 1 - std::exp(-distance) * (1 + distance)) / slope;
  }

  LeastSquares solver_;
  float gamma_;
  LinearModel model_;
  RoundedRows training_;           // Of an exact model.
  std::vector<float> directions_;  // Of an expanded one: features x kDirections.
  std::vector<float> centre_;
};

}  // namespace

const MaitreComponent* KernelRidgeComponent() { return sdk::Export<KernelRidge>(); }

}  // namespace maitre::plugins
