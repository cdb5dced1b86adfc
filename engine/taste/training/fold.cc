#include "engine/taste/training/fold.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/status.h"
#include "engine/parallel.h"

namespace maitre {
namespace {

// The negatives that are sampled for each choice. On validation cuts, more gave no better lists.
constexpr size_t kDrawsPerChoice = 16;

void MergeVisible(const Histories& histories, uint32_t user, const std::vector<bool>& hidden,
                  std::vector<Action>& merged) {
  merged.clear();
  for (const Action& action : histories.ActionsOf(user)) {
    if (hidden.empty() || !hidden[&action - histories.actions.data()]) AppendMerged(action, merged);
  }
}

}  // namespace

History VisibleHistory(const Histories& histories, const std::vector<bool>& hidden,
                       const KindWeights& weights, Catalogue& catalogue) {
  std::vector<Action> merged;
  Calendar::Counts counts;
  for (uint32_t user = 0; user < histories.users.size(); ++user) {
    MergeVisible(histories, user, hidden, merged);
    for (const Action& action : merged) counts.Add(action.day, weights.Of(action));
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
  fold.known = VisibleHistory(histories, hidden, weights, fold.catalogue);
  // As with targets, a cut by time leaves out the restaurants that it does not know yet.
  const NegativeSampler sampler(draws.regions, holdout.day != 0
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
      fold.offsets.push_back(competes ? -std::log(sampler.ChanceOf(anchors, restaurant)) : 0);
    };

    for (const Target& target : own) {
      const uint32_t first_row = fold.candidates.size();
      const bool competes = target.chosen && !draws.regions.empty();
      add_row(restaurant_of(target), competes);
      for (size_t i = 0; competes && i < kDrawsPerChoice; ++i) {
        const uint32_t negative =
            sampler.Draw(anchors, sdk::Combine(sdk::Combine(seed, target.action), i));
        if (!IsOffLists(merged, negative) &&
            !std::ranges::binary_search(own, negative, {}, restaurant_of))
          add_row(negative, true);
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

absl::Status Fold::AppendSignals(const Scorers& scorers, bool only_choices, Block& table) const {
  const auto score = [&](const Query& query) {
    return scorers.Score(query.history, catalogue, CandidatesOf(query));
  };
  if (table.rows == 0) {
    ASSIGN_OR_RETURN(const Signals first, score(queries.front()));
    table.columns = first.Columns().size();
  }
  const size_t first_row = std::exchange(table.rows, table.rows + candidates.size());
  table.values.resize(size_t{table.rows} * table.columns);
  return TryParallelFor(queries.size(), [&](size_t number) -> absl::Status {
    const Query& query = queries[number];
    if (only_choices && !query.has_choices) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Signals signals, score(query));
    const std::vector<MaitreBlock> columns = signals.Columns();
    if (columns.size() != table.columns)
      return absl::InternalError("a scorer's number of signals changed from one call to another");
    for (size_t i = 0; i < query.row_count; ++i) {
      std::ranges::transform(columns, table.Row(first_row + query.first_row + i).begin(),
                             [&](const MaitreBlock& column) { return column.values[i]; });
    }
    return absl::OkStatus();
  });
}

}  // namespace maitre
