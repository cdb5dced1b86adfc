#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/label_weights.h"
#include "plugins/algebra/products.h"
#include "plugins/features/features.h"

namespace maitre::plugins {
namespace {

// Pearson's statistic of a 2 x 2 table, from the rows that hold a feature and from all rows.
double Statistic(double yes_with, double no_with, double yes, double no) {
  const double with = yes_with + no_with;
  const double margins = with * (yes + no - with) * yes * no;
  const double cross = yes_with * no - no_with * yes;
  return margins > 0 ? (yes + no) * cross * cross / margins : 0;
}

// Each column's statistic, summed over the outputs.
std::vector<double> Scores(const sdk::Call& call) {
  const size_t outputs = call.labels().outputs;
  const std::vector<float> label_weights = LabelWeights(call.labels());
  const std::vector<float> all = ColumnSums(label_weights, 2 * outputs);
  SparseMatrix nonzeros = Transpose(call, call.blocks());
  for (float& value : nonzeros.values) value = value > 0;

  std::vector<double> scores(nonzeros.rows());
  call.ForRanges(scores.size(), [&](size_t begin, size_t end) {
    std::vector<float> with;
    for (size_t column = begin; column < end; ++column) {
      with.assign(2 * outputs, 0);
      AddRowProduct(nonzeros.Row(column), label_weights.data(), with);
      for (size_t i = 0; i < outputs; ++i) {
        scores[column] += Statistic(with[i], with[outputs + i], all[i], all[outputs + i]);
      }
    }
  });
  return scores;
}

class Chi2 : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "chi2",
        .kind = MAITRE_TRANSFORM,
        .help =
            "Keeps the columns whose presence (a value above 0) depends most on the labels, by "
            "the chi-square statistic summed over the outputs.",
        .parameters = {sdk::Integer("k", "2000", 1, 1e9, "Keep at most this many columns.")},
    };
  }

  explicit Chi2(const sdk::Settings& settings) : k_(settings.Integer("k")) {}

  void Fit(const sdk::Call& call) override {
    if (!call.has_labels()) {
      throw std::invalid_argument("it needs labels, and this slot has none; try lsi instead");
    }
    positions_.assign(call.blocks().front().columns, kDropped);
    kept_.resize(positions_.size());
    std::iota(kept_.begin(), kept_.end(), 0);
    if (k_ < kept_.size()) {
      const std::vector<double> scores = Scores(call);
      std::ranges::stable_sort(kept_, std::greater(), [&](uint32_t i) { return scores[i]; });
      kept_.resize(k_);
      std::ranges::sort(kept_);
    }
    for (uint32_t i = 0; i < kept_.size(); ++i) positions_[kept_[i]] = i;
  }

  void Apply(const sdk::Call& call) const override {
    std::vector<std::vector<sdk::Entry>> rows(call.blocks().front().rows);
    call.ForRanges(rows.size(), [&](size_t begin, size_t end) {
      for (size_t row = begin; row < end; ++row) {
        sdk::ForEntries(call.blocks(), row, [&](uint32_t column, float value) {
          if (positions_[column] != kDropped) rows[row].push_back({positions_[column], value});
        });
      }
    });
    call.WriteSparse(rows, kept_.size());
  }

  void Transfer(sdk::State& state) override { state(kept_, positions_); }
  std::optional<uint32_t> SourceColumn(uint32_t column) const override { return kept_[column]; }

 private:
  static constexpr uint32_t kDropped = UINT32_MAX;

  size_t k_;
  std::vector<uint32_t> kept_;       // Input columns, in order.
  std::vector<uint32_t> positions_;  // The position of each input column in kept_, or kDropped.
};

}  // namespace

const MaitreComponent* Chi2Component() { return sdk::Export<Chi2>(); }

}  // namespace maitre::plugins
