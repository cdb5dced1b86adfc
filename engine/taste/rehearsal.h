// Training data for the classifiers of the taste recipe. Some ratings, the targets, are held back
// from the scorers a fold at a time, so that their signals are like those of a real request.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/taste/histories.h"
#include "engine/taste/scorers.h"

namespace maitre {

// Positions in histories.ratings, in order: those of the users who have rated the most, up to a
// third of all ratings.
std::vector<uint32_t> ChooseTargets(const Histories& histories);

// Each row pairs a user with a restaurant: a target, or one drawn from those they did not rate.
struct Rehearsal {
  // Fits copies of the scorers on each fold. With `draw` there are rows of the second kind.
  static absl::StatusOr<Rehearsal> Run(const Histories& histories,
                                       absl::Span<const uint32_t> targets,
                                       const Catalogue& catalogue, const Scorers& like,
                                       const Scorers& rank, bool draw, const Job& job);

  Block like_signals;
  Block rank_signals;
  std::vector<uint32_t> target_rows;
  // 1 for a liked target and 0 for all else. A drawn row weighs as much as the restaurants that it
  // stands for.
  Labels liked;
};

}  // namespace maitre
