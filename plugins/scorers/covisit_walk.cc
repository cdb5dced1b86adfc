#include <cmath>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/scorers/actions.h"
#include "plugins/scorers/kernels.h"
#include "plugins/scorers/links.h"
#include "plugins/scorers/scorers.h"

namespace maitre::plugins {
namespace {

// A random walk from restaurant to restaurant, through the people who went to both. As in RP3beta
// (Paudel and others, 2016), a step is discounted by the popularity of where it leads.
class CovisitWalk : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "covisit_walk",
        .kind = MAITRE_SCORER,
        .help =
            "Scores a restaurant by the chance that a random walk from the user's restaurants ends "
            "there. Each step goes to a restaurant that shares visitors. A second signal is the "
            "share of its visitors who are active users.",
        .parameters =
            {Fading::Parameter("2500"),
             sdk::Number("beta", "1", 0, 2,
                         "The weight of a step is divided by the popularity of its destination, "
                         "raised to this power."),
             sdk::Number("stop", "0.2", 0, 1,
                         "The chance that a walk stops after one step. Otherwise it takes two."),
             sdk::Integer("steps", "40", 1, 1e6,
                          "For each restaurant, keep at most this many of those one step away."),
             sdk::Integer(
                 "links", "200", 1, 1e6,
                 "For each restaurant, keep at most this many of those where a walk ends."),
             sdk::Number("floor", "1", 1e-6, 1e6,
                         "Is added to each score before its log is taken, as a multiple of the "
                         "mean score.")},
    };
  }

  explicit CovisitWalk(const sdk::Settings& settings)
      : fading_(settings),
        beta_(settings.Number("beta")),
        stop_(settings.Number("stop")),
        most_steps_(settings.Integer("steps")),
        most_links_(settings.Integer("links")),
        floor_(settings.Number("floor")) {}

  void Fit(const sdk::Call& call) override {
    SparseMatrix visits = {.columns = call.restaurant_count()};
    std::vector<float> discounts(visits.columns, 1);
    fading_.ForLinkingUsers(call.actions(), [&](std::span<const sdk::Entry> places) {
      // Two visits say less of each other when the person goes everywhere.
      const float scale = 1 / std::sqrt(std::sqrt(places.size() + 3.0F));
      for (const auto [restaurant, weight] : places) {
        visits.Add(restaurant, scale * weight);
        discounts[restaurant] += visits.values.back() * visits.values.back();
      }
      visits.EndRow();
    });
    for (float& discount : discounts) discount = std::pow(discount, -beta_);
    SparseMatrix steps = Link(call, visits, most_steps_, [&](const Overlap& pair) {
      if (pair.from == pair.to || pair.users < kFewestLinkingUsers) return 0.0F;
      return pair.product * discounts[pair.to];
    });
    NormaliseRows(steps);
    links_ = WalkEnds(call, steps, stop_, most_links_);
    FitRegulars(call);
  }

  void Apply(const sdk::Call& call) const override {
    const size_t count = call.candidate_count();
    float* out = call.WriteDense(2, count).data();
    WriteSignal(call, regulars_, out + count);
    const std::vector<sdk::Entry> places = fading_.Places(call.actions());
    if (places.empty()) return;
    WriteSums(call, links_.columns, out,
              [&](std::span<float> sums) { Spread(links_, places, sums); });
    TakeLogs({out, count}, links_.columns / (TotalOf(places) * floor_));
  }

  void Transfer(sdk::State& state) override { state(links_, regulars_); }
  std::string ColumnName(uint32_t signal) const override {
    return signal == 0 ? "walk" : "regulars' share";
  }

 private:
  // A regular is a user with at least kRegularActions actions. A restaurant's share of regulars is
  // shrunk toward the usual share, as if by kShareShrink more actions.
  static constexpr size_t kRegularActions = 3;
  static constexpr double kShareShrink = 3;

  void FitRegulars(const sdk::Call& call) {
    std::vector<float> totals(call.restaurant_count());
    regulars_.resize(totals.size());
    ForUsers(call.actions(), [&](Actions history) {
      for (const MaitreAction& action : history) {
        totals[action.restaurant] += action.weight;
        if (history.size() >= kRegularActions) regulars_[action.restaurant] += action.weight;
      }
    });
    const double usual = (Sum(regulars_) + 1) / (Sum(totals) + 1);
    for (size_t i = 0; i < totals.size(); ++i)
      regulars_[i] = std::log((regulars_[i] / usual + kShareShrink) / (totals[i] + kShareShrink));
  }

  Fading fading_;
  float beta_;
  float stop_;
  size_t most_steps_;
  size_t most_links_;
  float floor_;
  SparseMatrix links_;
  std::vector<float> regulars_;  // The log of each one's share of regulars, over the usual share.
};

}  // namespace

const MaitreComponent* CovisitWalkComponent() { return sdk::Export<CovisitWalk>(); }

}  // namespace maitre::plugins
