#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "engine/taste/scorers.h"
#include "engine/taste/training/holdout.h"

namespace maitre {

// What FitProfiles reads.
struct ProfileSource {
  const Snapshot& snapshot;
  const Histories& histories;
  const std::vector<bool>& hidden;  // Flags the reviews that nothing may read.
  size_t most_bytes;                // The limit on the text of each restaurant.
};

// Fits `features` to the restaurants' records and reviews, and puts the result in the catalogue.
// Returns a catalogue for each holdout, which needs only the first `scorer_steps` of the features.
//
// The features that predict a review must not contain its words. So the catalogue of a cut by time
// is made from earlier reviews, and no catalogue reads the targets of random folds.
absl::StatusOr<std::vector<Catalogue>> FitProfiles(const ProfileSource& source,
                                                   absl::Span<const Holdout> holdouts,
                                                   Features& features, size_t scorer_steps,
                                                   Catalogue& catalogue, const Job& job);

}  // namespace maitre
