#include <algorithm>
#include <stdexcept>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/scorers/actions.h"
#include "plugins/scorers/kernels.h"
#include "plugins/scorers/links.h"
#include "plugins/scorers/scorers.h"

namespace maitre::plugins {
namespace {

// The dot product of a restaurant's features with the mean features of some of the user's.
class Affinity : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "affinity",
        .kind = MAITRE_SCORER,
        .help =
            "Scores how similar a restaurant's features are to those of the restaurants that the "
            "user chose. A second signal does the same for those that the user dismissed.",
        .parameters = {Fading::Parameter("2000"),
                       sdk::Number("shrink", "4", 1e-3, 1e6,
                                   "Weakens the score of a short history, as if it had this many "
                                   "more restaurants with no features.")},
        .abilities = MAITRE_NEEDS_FEATURES,
    };
  }

  explicit Affinity(const sdk::Settings& settings)
      : fading_(settings), shrink_(settings.Number("shrink")) {}

  void Fit(const sdk::Call& call) override {
    if (call.blocks().size() != 1)
      throw std::invalid_argument("it takes one block, such as metadata > tfidf");
    if (call.blocks().front().starts == nullptr) {
      coarse_ = CoarseRows(call.blocks().front());
    } else {
      by_feature_ = Transpose(call, call.blocks());
    }
  }

  void Apply(const sdk::Call& call) const override {
    std::vector<sdk::Entry> chosen;
    std::vector<sdk::Entry> dismissed;
    float chosen_total = 0;
    for (MaitreAction action : call.actions()) {
      if (action.kind == MAITRE_DISMISSAL) {
        action.weight = 1;
        dismissed.push_back({action.restaurant, fading_.WeightOf(action)});
        continue;
      }
      const float weight = fading_.WeightOf(action);
      chosen.push_back(
          {action.restaurant, action.stars > 0 ? weight * Pull(action.stars) : weight});
      chosen_total += weight;
    }
    const size_t count = call.candidate_count();
    float* out = call.WriteDense(2, count).data();
    Write(call, chosen, chosen_total, out);
    Write(call, dismissed, TotalOf(dismissed), out + count);
  }

  void Transfer(sdk::State& state) override { state(coarse_, by_feature_); }
  std::string ColumnName(uint32_t signal) const override {
    return signal == 0 ? "like those chosen" : "like those dismissed";
  }

 private:
  // Writes one signal: each candidate's dot product with the weighted mean of `places`. `total` is
  // the sum of their weights.
  void Write(const sdk::Call& call, std::span<const sdk::Entry> places, float total,
             float* out) const {
    if (places.empty()) return;
    const MaitreBlock& block = call.blocks().front();
    const float scale = 1 / (total + shrink_);
    if (block.starts == nullptr) {
      std::vector<float> mean(block.columns);
      for (const auto [restaurant, weight] : places)
        AddMultiple(scale * weight, sdk::RowOf(block, restaurant).values, mean);
      return coarse_.Project(call, block, mean.data(), out);
    }
    std::vector<sdk::Entry> mean;
    for (const sdk::Entry& place : places) {
      sdk::ForEntries(call.blocks(), place.column, [&](uint32_t feature, float value) {
        mean.push_back({feature, scale * place.value * value});
      });
    }
    MergeColumns(mean);
    const size_t count = call.candidate_count();
    const size_t indexed = call.whole_catalogue() ? by_feature_.columns : 0;
    if (indexed > 0) Spread(by_feature_, mean, {out, indexed});
    // Candidates outside the index add their products in the same order as Spread, so that they
    // round the same way.
    std::vector<sdk::Entry> products;
    for (size_t i = indexed; i < count; ++i) {
      products.clear();
      sdk::ForEntries(call.blocks(), call.candidate(i), [&](uint32_t feature, float value) {
        const auto found = std::ranges::lower_bound(mean, feature, {}, &sdk::Entry::column);
        if (found != mean.end() && found->column == feature)
          products.push_back({feature, found->value * value});
      });
      std::ranges::sort(products, {}, &sdk::Entry::column);
      out[i] = TotalOf(products);
    }
  }

  Fading fading_;
  float shrink_;
  CoarseRows coarse_;        // The input, if it is dense.
  SparseMatrix by_feature_;  // The input transposed, if it is sparse.
};

}  // namespace

const MaitreComponent* AffinityComponent() { return sdk::Export<Affinity>(); }

}  // namespace maitre::plugins
