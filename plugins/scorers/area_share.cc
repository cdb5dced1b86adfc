#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/scorers/actions.h"
#include "plugins/scorers/kernels.h"
#include "plugins/scorers/links.h"
#include "plugins/scorers/scorers.h"

namespace maitre::plugins {
namespace {

// Three estimates of the share of a person's visits that go to an area, each as a lift: a multiple
// of the area's share of everybody's visits. Which areas lie near each other is learned from the
// people who go to both, so it needs no coordinates.
class AreaShare : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "area_share",
        .kind = MAITRE_SCORER,
        .help =
            "Scores a restaurant's area in three ways: how often the user goes there, how often "
            "they go to areas that share visitors with it, and how near it is to their likely "
            "home. Its input is the step area.",
        .parameters = {Fading::Parameter("730"),
                       sdk::Integer("links", "100", 1, 1e6, "The most links to keep for an area.")},
        .abilities = MAITRE_NEEDS_FEATURES,
    };
  }

  explicit AreaShare(const sdk::Settings& settings)
      : fading_(settings), most_(settings.Integer("links")) {}

  void Fit(const sdk::Call& call) override {
    for (uint32_t i = 0; i < call.restaurant_count(); ++i) areas_.push_back(GroupOf(call, i));
    const uint32_t count = call.blocks().front().columns + 1;

    // An area's mass is the weight of all pairs of one person's restaurants that start in it. Each
    // area is also given one pair within itself.
    SparseMatrix visits = {.columns = count};
    std::vector<double> masses(count, 1);
    std::vector<double> self_pairs(count);
    fading_.ForLinkingUsers(call.actions(), [&](std::vector<sdk::Entry>& places) {
      const float scale = 1 / std::sqrt(TotalOf(places) + 1);
      for (auto& [column, weight] : places) {
        column = areas_[column];
        weight *= scale;
        self_pairs[column] += weight * weight;
      }
      const float total = TotalOf(places);
      MergeColumns(places);
      for (const auto [area, weight] : places) {
        visits.Add(area, weight);
        masses[area] += weight * total;
      }
      visits.EndRow();
    });
    double all = 0;
    for (uint32_t area = 0; area < count; ++area) {
      visits.Add(area, 1);
      visits.EndRow();
      all += masses[area] -= self_pairs[area];
    }
    for (const double mass : masses) shares_.push_back(mass / all);

    steps_ = Link(call, visits, most_, [&](const Overlap& pair) -> float {
      // An area's link to itself includes the made-up pair from above, which is not a real user.
      const bool within = pair.from == pair.to;
      if (pair.users < kFewestLinkingUsers + within) return within / masses[pair.from];
      const double own = within ? self_pairs[pair.from] : 0;
      return std::max(pair.product - own, 0.0) / masses[pair.from];
    });
    reach_ = WalkEnds(call, steps_, kStop, most_);
    for (SparseMatrix* chances : {&steps_, &reach_}) {
      for (size_t i = 0; i < chances->values.size(); ++i)
        chances->values[i] /= shares_[chances->indices[i]];
    }
    evidence_ = reach_;
    TakeLogs(evidence_.values, 1 / kStray);
  }

  void Apply(const sdk::Call& call) const override {
    const size_t count = call.candidate_count();
    const std::span<float> out = call.WriteDense(kSignals.size(), count);
    const auto area_of = [&](uint32_t restaurant) {
      return restaurant < areas_.size() ? areas_[restaurant] : GroupOf(call, restaurant);
    };
    const size_t size = shares_.size();
    const uint32_t nowhere = size - 1;
    std::vector<sdk::Entry> visited = fading_.Places(call.actions());
    for (sdk::Entry& place : visited) place.column = area_of(place.column);
    std::erase_if(visited, [&](const sdk::Entry& place) { return place.column == nowhere; });
    if (visited.empty()) return;
    MergeColumns(visited);
    const float total = TotalOf(visited);
    for (sdk::Entry& area : visited) area.value /= total;

    std::vector<float> lifts(kSignals.size() * size);
    const auto signal = [&](size_t i) { return std::span(lifts).subspan(i * size, size); };
    for (const auto [area, share] : visited) signal(0)[area] = share / shares_[area];
    Spread(steps_, visited, signal(1));
    Spread(reach_, Homes(visited, total), signal(2));
    // Nothing speaks for or against a restaurant in no known area.
    for (size_t i = 0; i < kSignals.size(); ++i) signal(i)[nowhere] = 1;

    for (size_t i = 0; i < count; ++i) {
      const uint32_t area = area_of(call.candidate(i));
      out[i] = lifts[area];
      out[count + i] = lifts[size + area];
      out[2 * count + i] = lifts[2 * size + area];
    }
    TakeLogs(out, 1 / kFloor);
  }

  void Transfer(sdk::State& state) override { state(areas_, shares_, steps_, reach_, evidence_); }
  std::string ColumnName(uint32_t signal) const override { return kSignals[signal]; }

 private:
  static constexpr std::array kSignals = {"own area", "linked area", "area near home"};
  // These were chosen on Yelp's reviews, at validation cuts.
  static constexpr float kStop = 0.3;    // The chance that a walk from home stops after one step.
  static constexpr float kStray = 0.02;  // The share of visits that have nothing to do with home.
  static constexpr size_t kMostHomes = 12;
  static constexpr float kFloor = 0.3;  // Is added to each lift before its log is taken.

  // The likeliest home areas, with their chances by Bayes' rule. `visited` has the shares of the
  // person's visits, which weigh `total` together. Visits are far from independent, so n of them
  // count as the square root of n.
  std::vector<sdk::Entry> Homes(std::span<const sdk::Entry> visited, float total) const {
    std::vector<float> fits(shares_.size());
    Spread(evidence_, visited, fits);
    const float best = std::ranges::max(fits);
    const float strength = std::sqrt(total + 0.5F);
    std::vector<sdk::Entry> homes;
    constexpr float kNegligible = -4;  // The log of a likelihood ratio.
    for (uint32_t area = 0; area < fits.size(); ++area) {
      const float log_ratio = strength * (fits[area] - best);
      if (fits[area] > 0 && log_ratio > kNegligible)
        homes.push_back({area, shares_[area] * std::exp(log_ratio)});
    }
    KeepGreatest(homes, kMostHomes);
    const float sum = TotalOf(homes);
    for (sdk::Entry& home : homes) home.value /= sum;
    return homes;
  }

  Fading fading_;
  size_t most_;
  std::vector<uint32_t> areas_;  // The area of each restaurant known in training.
  std::vector<float> shares_;    // Each area's share of all visits. The last is for no area.
  SparseMatrix steps_;           // The lift of each area among the visitors of another.
  SparseMatrix reach_;           // The same after a walk of one or two steps.
  SparseMatrix evidence_;        // The log likelihood ratio that a visit gives to each home.
};

}  // namespace

const MaitreComponent* AreaShareComponent() { return sdk::Export<AreaShare>(); }

}  // namespace maitre::plugins
