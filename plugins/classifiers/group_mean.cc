#include <algorithm>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/matrix.h"
#include "plugins/classifiers/classifiers.h"

namespace maitre::plugins {
namespace {

// Each feature marks a group, such as the branches of a chain.
class GroupMean : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "group_mean",
        .kind = MAITRE_CLASSIFIER,
        .help =
            "Target encoding: each feature marks a group, such as a chain, and the score is how "
            "far the group's mean label is from the overall mean.",
        .parameters = {sdk::Number("shrink", "0.5", 1e-6, 1e6,
                                   "Shrinks the scores of small groups towards 0, as if each had "
                                   "this many more average rows.")},
    };
  }

  explicit GroupMean(const sdk::Settings& settings) : shrink_(settings.Number("shrink")) {}

  void Fit(const sdk::Call& call) override {
    const MaitreLabels& labels = call.labels();
    outputs_ = labels.outputs;
    const Matrix deviations = Deviations(labels);
    sizes_.resize(sdk::ColumnsOf(call.blocks()));
    sums_.resize(sizes_.size() * outputs_);
    for (size_t row = 0; row < labels.rows; ++row) {
      sdk::ForEntries(call.blocks(), row, [&](size_t group, float value) {
        if (value == 0) return;
        sizes_[group] += 1;
        for (size_t i = 0; i < outputs_; ++i) {
          sums_[group * outputs_ + i] += deviations(row, i);
        }
      });
    }
    if (call.wants_output()) Score(call, deviations.data());
  }

  void Apply(const sdk::Call& call) const override { Score(call, nullptr); }
  void Transfer(sdk::State& state) override { state(outputs_, sizes_, sums_); }

 private:
  // Each label minus the mean of its output, or 0 if the label is unknown.
  static Matrix Deviations(const MaitreLabels& labels) {
    const Eigen::ArrayXXd values =
        Matrix::Map(labels.values, labels.rows, labels.outputs).cast<double>();
    const auto unknown = values.isNaN();
    const Eigen::Array<double, 1, Eigen::Dynamic> means =
        unknown.select(0, values).colwise().sum() / (!unknown).cast<double>().colwise().sum();
    return unknown.select(0, values.rowwise() - means).cast<float>();
  }

  // During training, `own` has each row's own deviations. A row is left out of both its group's
  // mean and the overall mean, so that its label does not leak into its score.
  void Score(const sdk::Call& call, const float* own) const {
    const size_t rows = call.blocks().front().rows;
    const std::span<float> out = call.WriteDense(rows, outputs_);
    for (size_t row = 0; row < rows; ++row) {
      const std::span<float> scores = out.subspan(row * outputs_, outputs_);
      float members = 0;
      sdk::ForEntries(call.blocks(), row, [&](size_t group, float value) {
        if (value == 0) return;
        const float others = sizes_[group] - (own != nullptr);
        members += others;
        for (size_t i = 0; i < outputs_; ++i) scores[i] += sums_[group * outputs_ + i];
        if (own == nullptr) return;
        // Without this row, the overall mean moves, and every other deviation with it.
        const float share_outside = 1 - others / std::max<size_t>(rows - 1, 1);
        for (size_t i = 0; i < outputs_; ++i) scores[i] -= share_outside * own[row * outputs_ + i];
      });
      for (float& score : scores) score /= members + shrink_;
    }
  }

  float shrink_;
  uint32_t outputs_ = 0;
  std::vector<float> sizes_;
  std::vector<float> sums_;  // groups x outputs
};

}  // namespace

const MaitreComponent* GroupMeanComponent() { return sdk::Export<GroupMean>(); }

}  // namespace maitre::plugins
