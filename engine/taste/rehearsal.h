// Training data for the classifiers of the taste recipe. Some ratings, the targets, are held back
// from the scorers a fold at a time, so that their signals are like those of a real request.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/taste/histories.h"
#include "engine/taste/scorers.h"

namespace maitre {

// Users fall into tiers by how many ratings they have. People who have written little rate higher
// and more by the crowd, so one blend of signals cannot be calibrated for all.
inline constexpr std::array<size_t, 3> kTierStarts = {0, 2, 8};

size_t TierOf(size_t rating_count);

// Positions in histories.ratings, in order: the ratings of the users who have rated the most, and
// some from each lower tier.
std::vector<uint32_t> ChooseTargets(const Histories& histories);

// Each row pairs a user with a restaurant. A group of rows is one target and, if the user liked it,
// some restaurants drawn from those that they did not rate.
struct Rehearsal {
  // Fits copies of the scorers on each fold. Without `draw` each group is a target alone.
  // `profile` fills the blocks of the catalogue. Meanwhile, scorers that read none go ahead.
  static absl::StatusOr<Rehearsal> Run(const Histories& histories,
                                       absl::Span<const uint32_t> targets,
                                       const Catalogue& catalogue,
                                       absl::FunctionRef<absl::Status()> profile,
                                       const Scorers& like, const Scorers& rank, bool draw,
                                       const Job& job);

  // The targets of a tier, or of all tiers if it has too few to learn from.
  std::vector<uint32_t> TargetRows(size_t tier) const;
  // The whole groups of those that were liked.
  std::vector<uint32_t> ChoiceRows(size_t tier) const;

  Block like_signals;
  Block rank_signals;
  // 1 for a liked target and 0 for all else. A group's number is its first row, the target's.
  Labels liked;
  std::vector<uint8_t> tiers;
};

}  // namespace maitre
