#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/taste/scorers.h"
#include "engine/taste/training/holdout.h"
#include "engine/taste/training/negative_sampler.h"

namespace maitre {

// Everybody's actions but the `hidden`, which is empty or runs along histories.actions. Sets the
// catalogue's calendar and activities to match.
History Gather(const Histories& histories, const std::vector<bool>& hidden,
               const KindWeights& weights, Catalogue& catalogue);

// What is known once a holdout is hidden, and what to ask of scorers that have seen only that. Each
// row pairs a user with a restaurant.
struct Fold {
  // A target's row and, if it is a choice, those of its rivals after it.
  struct Example {
    uint32_t first_row;
    uint32_t row_count;
    bool rated;
    bool liked;
    // Of its user, as known in the fold.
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

  // How a choice gets its rivals. With no regions it gets none.
  struct Draws {
    absl::Span<const NegativeSampler::Regions> regions;
    bool nearby = false;  // Otherwise all restaurants are as likely, and offsets are equal.
  };

  static Fold Of(const Histories& histories, const Holdout& holdout, const KindWeights& weights,
                 Catalogue catalogue, const Draws& draws, uint64_t seed);

  absl::Span<const uint32_t> CandidatesOf(const Query& query) const {
    return absl::MakeSpan(candidates).subspan(query.first_row, query.row_count);
  }

  // Rows x signals, from fitted scorers. With `only_choices`, users who have none get zeros.
  absl::StatusOr<Block> Ask(const Scorers& scorers, bool only_choices) const;

  History known;
  Catalogue catalogue;
  std::vector<Query> queries;
  std::vector<Example> examples;
  // These two run along the rows. An offset is as in MaitreLabels.
  std::vector<uint32_t> candidates;
  std::vector<float> offsets;
};

// The error for a scorer whose number of signals varies.
absl::Status UnsteadySignals();

}  // namespace maitre
