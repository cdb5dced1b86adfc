#include "engine/taste/training/fold.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/status.h"
#include "engine/taste/history/ticks.h"

namespace maitre {
namespace {

constexpr size_t kDrawsPerChoice = 24;

void MergeVisible(const Histories& histories, uint32_t user, const std::vector<bool>& hidden,
                  std::vector<Action>& merged) {
  merged.clear();
  for (const Action& action : histories.ActionsOf(user)) {
    if (hidden.empty() || !hidden[&action - histories.actions.data()]) AppendMerged(action, merged);
  }
}

bool IsOffFeed(absl::Span<const Action> actions, uint32_t restaurant) {
  return std::ranges::any_of(std::ranges::equal_range(actions, restaurant, {}, &Action::restaurant),
                             LeavesFeed, &Action::kind);
}

}  // namespace

absl::Status UnsteadySignals() {
  return absl::InternalError("a scorer's number of signals changed from one call to another");
}

History Gather(const Histories& histories, const std::vector<bool>& hidden,
               const KindWeights& weights, Catalogue& catalogue) {
  std::vector<Action> merged;
  Calendar::Counts counts;
  for (uint32_t user = 0; user < histories.users.size(); ++user) {
    MergeVisible(histories, user, hidden, merged);
    for (const Action& action : merged) counts.Add(action.day, TicksOf(weights.Of(action)));
  }
  catalogue.calendar = Calendar(counts);

  History all;
  all.ratings.reserve(histories.ratings.size());
  all.actions.reserve(histories.actions.size());
  for (uint32_t user = 0; user < histories.users.size(); ++user) {
    MergeVisible(histories, user, hidden, merged);
    all.Add(user, merged, weights, catalogue.calendar);
  }
  std::vector<ActivitySum> sums(catalogue.size);
  for (const MaitreAction& action : all.actions)
    sums[action.restaurant].Add(action.weight, action.age, action.stars);
  catalogue.activities.clear();
  for (const ActivitySum& sum : sums)
    catalogue.activities.push_back(sum.Result(catalogue.calendar));
  return all;
}

Fold Fold::Of(const Histories& histories, const Holdout& holdout, const KindWeights& weights,
              Catalogue catalogue, const Draws& draws, uint64_t seed) {
  Fold fold = {.catalogue = std::move(catalogue)};
  const std::vector<bool> hidden = holdout.Hidden(histories);
  fold.known = Gather(histories, hidden, weights, fold.catalogue);
  // As with targets, a cut by time leaves out the restaurants that it does not know yet.
  const NegativeSampler rivals(draws.regions, holdout.day != 0
                                                  ? fold.catalogue.activities
                                                  : absl::Span<const MaitreActivity>());

  std::vector<Action> merged;
  const absl::Span<const Target> targets = holdout.targets;
  for (size_t first = 0, last = 0; first < targets.size(); first = last) {
    const uint32_t user = targets[first].user;
    while (last < targets.size() && targets[last].user == user) ++last;
    const absl::Span<const Target> own = targets.subspan(first, last - first);
    const auto restaurant_of = [&](const Target& target) {
      return histories.actions[target.action].restaurant;
    };
    MergeVisible(histories, user, hidden, merged);
    Query& query = fold.queries.emplace_back();
    query.history.Add(user, merged, weights, fold.catalogue.calendar);
    query.first_row = fold.candidates.size();
    const std::vector<uint32_t> anchors =
        draws.nearby ? NegativeSampler::Anchors(query.history.actions) : std::vector<uint32_t>();
    const auto add_row = [&](uint32_t restaurant, bool competes) {
      fold.candidates.push_back(restaurant);
      fold.offsets.push_back(competes ? -std::log(rivals.ChanceOf(anchors, restaurant)) : 0);
    };

    for (const Target& target : own) {
      const uint32_t first_row = fold.candidates.size();
      const bool competes = target.chosen && !draws.regions.empty();
      add_row(restaurant_of(target), competes);
      for (size_t i = 0; competes && i < kDrawsPerChoice; ++i) {
        const uint32_t rival =
            rivals.Draw(anchors, sdk::Combine(sdk::Combine(seed, target.action), i));
        if (!IsOffFeed(merged, rival) && !std::ranges::binary_search(own, rival, {}, restaurant_of))
          add_row(rival, true);
      }
      fold.examples.push_back(
          {.first_row = first_row,
           .row_count = static_cast<uint32_t>(fold.candidates.size() - first_row),
           .rated = target.rated,
           .liked = histories.actions[target.action].stars >= kLikeStars,
           .rating_count = static_cast<uint32_t>(query.history.ratings.size()),
           .history_weight = query.history.Weight()});
      query.has_choices |= fold.examples.back().chosen();
    }
    query.row_count = fold.candidates.size() - query.first_row;
  }
  return fold;
}

absl::StatusOr<Block> Fold::Ask(const Scorers& scorers, bool only_choices) const {
  Block table;
  for (const Query& query : queries) {
    // The first is always asked, which gives the number of signals.
    if (only_choices && !query.has_choices && table.rows > 0) continue;
    ASSIGN_OR_RETURN(const Signals signals,
                     scorers.Score(query.history, catalogue, CandidatesOf(query)));
    const std::vector<MaitreBlock> columns = signals.Columns();
    if (table.rows == 0) table = Block::Dense(candidates.size(), columns.size());
    if (table.columns != columns.size()) return UnsteadySignals();
    for (size_t signal = 0; signal < columns.size(); ++signal) {
      for (size_t i = 0; i < query.row_count; ++i)
        table.Row(query.first_row + i)[signal] = columns[signal].values[i];
    }
  }
  return table;
}

}  // namespace maitre
