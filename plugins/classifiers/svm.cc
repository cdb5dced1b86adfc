#include <svm.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/label_weights.h"
#include "plugins/algebra/stored_rows.h"
#include "plugins/classifiers/classifiers.h"

namespace maitre::plugins {
namespace {

// libsvm takes 16 bytes for each entry of the kernel: 1.6 GB at this size.
constexpr size_t kMaxRows = 10000;

[[gnu::constructor]] void SilenceLibsvm() {
  svm_set_print_string_function([](const char*) {});
}

// 1 / (columns * the variance of all values).
float ScaledGamma(Blocks blocks) {
  double means = 0;
  double squares = 0;
  for (const Moments& column : ColumnMoments(blocks)) {
    means += column.mean;
    squares += column.square;
  }
  const double variance = squares - means * means / sdk::ColumnsOf(blocks);
  return variance > 1e-30 ? 1 / variance : 1;
}

// The rows whose label is known for one output.
struct Examples {
  Examples(const MaitreLabels& labels, size_t output) {
    for (uint32_t row = 0; row < labels.rows; ++row) {
      const size_t at = size_t{row} * labels.outputs + output;
      const float weight = WeightAt(labels, at);
      if (weight == 0) continue;
      double& shared = weights[labels.values[at] == 1];
      if (shared != 0 && shared != weight) {
        throw std::invalid_argument("it takes one weight for yes and one for no; use linear_svm");
      }
      shared = weight;
      rows.push_back(row);
      signs.push_back(labels.values[at] == 1 ? 1 : -1);
    }
  }

  std::vector<uint32_t> rows;
  std::vector<double> signs;
  // The weight of the negative and of the positive rows, or 0 if there are none.
  std::array<double, 2> weights = {};
};

class Svm : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "svm",
        .kind = MAITRE_CLASSIFIER,
        .help = "A support vector machine with a Gaussian (RBF) kernel, for up to 10,000 rows.",
        .parameters = {sdk::Number(
                           "c", "1", 1e-9, 1e6,
                           "The cost of a margin violation. A higher value regularises less."),
                       sdk::Number("gamma", "0", 0, 1e9,
                                   "The kernel is exp(-gamma * squared distance). With 0, gamma is "
                                   "1 / (columns * the variance of all values).")},
        .abilities = MAITRE_GIVES_MARGINS | MAITRE_TAKES_WEIGHTS,
    };
  }

  explicit Svm(const sdk::Settings& settings)
      : c_(settings.Number("c")), gamma_(settings.Number("gamma")) {}

  void Fit(const sdk::Call& call) override {
    const MaitreLabels& labels = call.labels();
    if (labels.rows > kMaxRows) {
      throw std::invalid_argument("it takes at most 10,000 rows; use linear_svm, or fewer rows");
    }
    if (gamma_ == 0) gamma_ = ScaledGamma(call.blocks());
    rows_ = StoredRows(call.blocks());

    // A row of a precomputed kernel starts with its own number, from 1.
    std::vector<std::vector<svm_node>> kernel(labels.rows);
    ForKernelRows(call, [&](size_t row, const std::vector<float>& values) {
      kernel[row].resize(values.size() + 1);
      kernel[row][0].value = row + 1;
      for (size_t i = 0; i < values.size(); ++i) kernel[row][i + 1].value = values[i];
    });
    intercepts_.resize(labels.outputs);
    coefficients_.resize(size_t{labels.rows} * labels.outputs);
    std::atomic<size_t> solved = 0;
    call.ForEach(labels.outputs, [&](size_t output) {
      Solve(kernel, Examples(labels, output), output);
      call.ReportProgress(static_cast<double>(++solved) / labels.outputs);
    });
  }

  void Apply(const sdk::Call& call) const override {
    const size_t outputs = intercepts_.size();
    const std::span<float> out = call.WriteDense(call.blocks().front().rows, outputs);
    ForKernelRows(call, [&](size_t row, const std::vector<float>& values) {
      const std::span<float> scores = out.subspan(row * outputs, outputs);
      std::ranges::copy(intercepts_, scores.begin());
      AddRowProduct({nullptr, values.data(), values.size()}, coefficients_.data(), scores);
    });
  }

  void Transfer(sdk::State& state) override { state(gamma_, rows_, coefficients_, intercepts_); }

 private:
  // Calls take(row, its kernel with each training row) for the call's rows, from many threads.
  template <typename Take>
  void ForKernelRows(const sdk::Call& call, const Take& take) const {
    call.ForRanges(call.blocks().front().rows, [&](size_t begin, size_t end) {
      std::vector<float> values(rows_.size());
      for (size_t row = begin; row < end; ++row) {
        const float square = rows_.Compare(call.blocks(), row, values);
        for (size_t i = 0; i < values.size(); ++i) {
          const float distance = std::max(0.0F, square + rows_.squares()[i] - 2 * values[i]);
          values[i] = std::exp(-gamma_ * distance);
        }
        take(row, values);
      }
    });
  }

  void Solve(std::vector<std::vector<svm_node>>& kernel, Examples examples, size_t output) {
    if (examples.weights[0] == 0 || examples.weights[1] == 0) {
      intercepts_[output] = examples.signs.empty() ? 0 : examples.signs.front();
      return;
    }
    std::vector<svm_node*> rows;
    for (const uint32_t row : examples.rows) rows.push_back(kernel[row].data());
    std::array<int, 2> signs = {-1, 1};
    const svm_problem problem = {static_cast<int>(rows.size()), examples.signs.data(), rows.data()};
    const svm_parameter parameter = {.svm_type = C_SVC,
                                     .kernel_type = PRECOMPUTED,
                                     .cache_size = 200,  // Megabytes.
                                     .eps = 1e-3,
                                     .C = c_,
                                     .nr_weight = signs.size(),
                                     .weight_label = signs.data(),
                                     .weight = examples.weights.data(),
                                     .shrinking = 1,
                                     .probability = 0};
    const auto destroy = [](svm_model* model) { svm_free_and_destroy_model(&model); };
    const std::unique_ptr<svm_model, decltype(destroy)> model(svm_train(&problem, &parameter));
    const int sign = model->label[0];
    intercepts_[output] = -sign * model->rho[0];
    for (int i = 0; i < model->l; ++i) {
      const size_t row = examples.rows[model->sv_indices[i] - 1];
      coefficients_[row * intercepts_.size() + output] = sign * model->sv_coef[0][i];
    }
  }

  float c_;
  float gamma_;
  StoredRows rows_;
  std::vector<float> coefficients_;  // rows x outputs
  std::vector<float> intercepts_;
};

}  // namespace

const MaitreComponent* SvmComponent() { return sdk::Export<Svm>(); }

}  // namespace maitre::plugins
