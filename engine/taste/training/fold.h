#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/taste/scorers.h"
#include "engine/taste/training/holdout.h"
#include "engine/taste/training/negative_sampler.h"

namespace maitre {

// Returns everybody's actions, without those that `hidden` flags. `hidden` is empty, or has a flag
// for each of histories.actions. Also sets the catalogue's calendar and activities from the result.
History VisibleHistory(const Histories& histories, const std::vector<bool>& hidden,
                       const KindWeights& weights, Catalogue& catalogue);

// The training data of one holdout: the actions that stay visible, and the rows to score with
// scorers that were fitted on only those. Each row pairs a user with a restaurant.
struct Fold {
  // The rows of one target. The target's own row is first. If it is a choice, the rows of the
  // sampled restaurants that were not chosen (the negatives) follow.
  struct Example {
    uint32_t first_row;
    uint32_t row_count;
    bool rated;
    bool liked;
    // These two describe the visible history of the target's user.
    uint32_t rating_count;
    float history_weight;

    bool chosen() const { return row_count > 1; }
  };

  // One user's history, and their rows.
  struct Query {
    History history;
    uint32_t first_row;
    uint32_t row_count;
    bool has_choices;
  };

  // How to sample the negatives of a choice. With no regions, none are sampled.
  struct Draws {
    absl::Span<const NegativeSampler::Regions> regions;
    bool nearby = false;  // Otherwise all restaurants are as likely, and offsets are equal.
  };

  static Fold Of(const Histories& histories, const Holdout& holdout, const KindWeights& weights,
                 Catalogue catalogue, const Draws& draws, uint64_t seed);

  absl::Span<const uint32_t> CandidatesOf(const Query& query) const {
    return absl::MakeSpan(candidates).subspan(query.first_row, query.row_count);
  }

  // Scores every row with fitted scorers, and appends the rows to `table`, which has a column for
  // each signal. With `only_choices`, the rows of users who have no choice are left as zeros.
  absl::Status AppendSignals(const Scorers& scorers, bool only_choices, Block& table) const;

  History known;
  Catalogue catalogue;
  std::vector<Query> queries;
  std::vector<Example> examples;
  // For each row, its restaurant, and the offset that corrects for its chance of being sampled. See
  // MaitreLabels.
  std::vector<uint32_t> candidates;
  std::vector<float> offsets;
};

}  // namespace maitre
