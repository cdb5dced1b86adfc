#pragma once

#include <vector>

#include "absl/status/status.h"
#include "engine/taste/scorers.h"
#include "engine/taste/training/holdout.h"

namespace maitre {

// The features of a catalogue, and of the same catalogue as each holdout knows it. A review's own
// words must not be in the features that predict it. So a cut by time reads only earlier reviews,
// and the targets of random folds are read by nothing.
class Profiles {
 public:
  // It borrows the holdouts. The catalogue's blocks are empty until Fit.
  Profiles(const Catalogue& catalogue, absl::Span<const Holdout> holdouts);

  // A copy of the catalogue, whose blocks Fit will fill too.
  const Catalogue& For(size_t holdout) const { return catalogues_[holdout]; }

  // Reads the reviews of these positions in snapshot.businesses(), less those marked in `hidden`,
  // and at most `most_bytes` of each restaurant's.
  absl::Status Fit(const Snapshot& snapshot, absl::Span<const uint32_t> restaurants,
                   std::vector<bool> hidden, const Histories& histories, size_t most_bytes,
                   Features& features, const Job& job) const;

 private:
  Catalogue whole_;
  absl::Span<const Holdout> holdouts_;
  std::vector<Catalogue> catalogues_;
};

}  // namespace maitre
