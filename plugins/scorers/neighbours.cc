#include <vector>

#include "maitre/plugin.h"
#include "plugins/scorers/biases.h"
#include "plugins/scorers/links.h"
#include "plugins/scorers/scorers.h"

namespace maitre::plugins {
namespace {

class Neighbours : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "neighbours",
        .kind = MAITRE_SCORER,
        .help =
            "Scores a restaurant by the user's ratings of other restaurants whose ratings are "
            "correlated with its own.",
        .parameters = Biases::Parameters(
            {sdk::Number("pair_shrink", "20", 0, 1e6,
                         "Weakens a link that rests on few people, as if this many more had shown "
                         "no correlation."),
             sdk::Integer("links", "300", 1, 1e6, "The most links to keep for a restaurant.")}),
    };
  }

  explicit Neighbours(const sdk::Settings& settings)
      : biases_(settings),
        pair_shrink_(settings.Number("pair_shrink")),
        most_(settings.Integer("links")) {}

  void Fit(const sdk::Call& call) override {
    biases_.Fit(call.ratings(), call.restaurant_count());
    const SparseMatrix residuals =
        ByUser(call.ratings(), biases_.Residuals(call.ratings()), call.restaurant_count());
    covariance_ = Link(call, residuals, most_, [&](const Overlap& pair) {
      return pair.from == pair.to ? 0 : pair.product / (pair.users + pair_shrink_);
    });
  }

  void Apply(const sdk::Call& call) const override {
    const std::vector<float> residuals = biases_.Residuals(call.ratings());
    float* out = call.WriteDense(1, call.candidate_count()).data();
    std::vector<sdk::Entry> rated(residuals.size());
    for (size_t i = 0; i < rated.size(); ++i)
      rated[i] = {call.ratings()[i].restaurant, residuals[i]};
    WriteSums(call, covariance_.columns, out,
              [&](std::span<float> sums) { Spread(covariance_, rated, sums); });
  }

  void Transfer(sdk::State& state) override { state(biases_, covariance_); }

 private:
  Biases biases_;
  float pair_shrink_;
  size_t most_;
  SparseMatrix covariance_;
};

class SameGroup : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "same_group",
        .kind = MAITRE_SCORER,
        .help =
            "Scores a restaurant by the user's ratings of others in the same chain or area. Its "
            "input is the step chain or area.",
        .parameters =
            Biases::Parameters({sdk::Number("group_shrink", "2", 0, 1e6,
                                            "Pulls the score toward 0, as if the user had this "
                                            "many more average ratings in the group.")}),
        .abilities = MAITRE_NEEDS_FEATURES,
    };
  }

  explicit SameGroup(const sdk::Settings& settings)
      : biases_(settings), group_shrink_(settings.Number("group_shrink")) {}

  void Fit(const sdk::Call& call) override { biases_.Fit(call.ratings(), call.restaurant_count()); }

  void Apply(const sdk::Call& call) const override {
    struct Total {
      float residual = 0;
      float count = 0;
    };
    std::vector<Total> totals(call.blocks().front().columns + 1);
    const std::vector<float> residuals = biases_.Residuals(call.ratings());
    for (size_t i = 0; i < residuals.size(); ++i) {
      Total& total = totals[GroupOf(call, call.ratings()[i].restaurant)];
      total.residual += residuals[i];
      total.count += 1;
    }
    totals.back() = {};  // Restaurants with no group have nothing in common.
    const std::span<float> out = call.WriteDense(1, call.candidate_count());
    for (size_t i = 0; i < out.size(); ++i) {
      const Total& total = totals[GroupOf(call, call.candidate(i))];
      if (total.count > 0) out[i] = total.residual / (total.count + group_shrink_);
    }
  }

  void Transfer(sdk::State& state) override { state(biases_); }

 private:
  Biases biases_;
  float group_shrink_;
};

}  // namespace

const MaitreComponent* NeighboursComponent() { return sdk::Export<Neighbours>(); }
const MaitreComponent* SameGroupComponent() { return sdk::Export<SameGroup>(); }

}  // namespace maitre::plugins
