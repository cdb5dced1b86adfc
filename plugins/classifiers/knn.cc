#include <algorithm>
#include <cmath>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/label_weights.h"
#include "plugins/algebra/stored_rows.h"
#include "plugins/classifiers/classifiers.h"

namespace maitre::plugins {
namespace {

// Returns one sparse row with a vote for each of the k nearest training rows. Rows that tie for the
// last places share those votes, so the order of the training rows does not matter.
SparseMatrix Votes(const std::vector<float>& nearness, size_t k) {
  std::vector<float> best = nearness;
  std::ranges::nth_element(best, best.begin() + k - 1, std::greater());
  const float last = best[k - 1];
  const float places = std::count(best.begin(), best.begin() + k, last);
  const float share = places / std::ranges::count(nearness, last);
  SparseMatrix votes;
  for (uint32_t row = 0; row < nearness.size(); ++row) {
    if (nearness[row] >= last) votes.Add(row, nearness[row] > last ? 1 : share);
  }
  votes.EndRow();
  return votes;
}

class Knn : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "knn",
        .kind = MAITRE_CLASSIFIER,
        .help =
            "Nearest neighbours: the share of positive labels among the k nearest training rows.",
        .parameters = {sdk::Integer("k", "25", 1, 1e9, "The number of neighbours that vote."),
                       sdk::Choice("metric", "cosine", "cosine|euclidean",
                                   "How the distance between two rows is measured.")},
        .abilities = MAITRE_GIVES_PROBABILITIES | MAITRE_TAKES_WEIGHTS,
    };
  }

  explicit Knn(const sdk::Settings& settings)
      : k_(settings.Integer("k")), cosine_(settings.Text("metric") == "cosine") {}

  void Fit(const sdk::Call& call) override {
    rows_ = StoredRows(call.blocks());
    label_weights_ = LabelWeights(call.labels());
    rates_ = BaseRates(label_weights_, call.labels().outputs);
    for (const float square : rows_.squares()) {
      scales_.push_back(cosine_ && square > 0 ? 1 / std::sqrt(square) : 1);
      offsets_.push_back(cosine_ ? 0 : square / 2);
    }
  }

  void Apply(const sdk::Call& call) const override {
    const size_t rows = call.blocks().front().rows;
    const size_t outputs = rates_.size();
    const std::span<float> out = call.WriteDense(rows, outputs);
    call.ForRanges(rows, [&](size_t begin, size_t end) {
      std::vector<float> nearness(rows_.size());
      std::vector<float> sums;
      for (size_t row = begin; row < end; ++row) {
        rows_.Compare(call.blocks(), row, nearness);
        for (size_t i = 0; i < nearness.size(); ++i) {
          nearness[i] = nearness[i] * scales_[i] - offsets_[i];
        }
        sums.assign(2 * outputs, 0);
        AddRowProduct(Votes(nearness, std::min(k_, rows_.size())).Row(0), label_weights_.data(),
                      sums);
        for (size_t i = 0; i < outputs; ++i) {
          out[row * outputs + i] = PositiveShare(sums[i], sums[outputs + i], rates_[i]);
        }
      }
    });
  }

  void Transfer(sdk::State& state) override {
    state(rows_, label_weights_, rates_, scales_, offsets_);
  }

 private:
  size_t k_;
  bool cosine_;
  StoredRows rows_;
  std::vector<float> label_weights_;
  std::vector<float> rates_;  // The answer where no neighbour's label is known.
  // Either metric ranks the stored rows by inner product * scale - offset.
  std::vector<float> scales_;
  std::vector<float> offsets_;
};

}  // namespace

const MaitreComponent* KnnComponent() { return sdk::Export<Knn>(); }

}  // namespace maitre::plugins
