// Learning how much each kind of action says of where a person goes next.
#pragma once

#include "absl/status/statusor.h"
#include "engine/taste/training/fold.h"

namespace maitre {

// The usual weights, scaled so that the heaviest kind in the data weighs 1. `several` is set to
// whether the data has more than one kind with a weight, so that there is something to learn.
KindWeights StartingWeights(const Histories& histories, bool& several);

// Fits copies of the scorers and the ranker on a fold that was made with the weights `start`. Then
// it asks them about each choice once for each kind, showing them only the user's actions of that
// kind. A kind weighs more the better it foretold the choices. Kinds that the fold lacks keep their
// weights.
absl::StatusOr<KindWeights> LearnKindWeights(const Fold& fold, const KindWeights& start,
                                             const Scorers& scorers, const Step& ranker,
                                             const Job& job);

}  // namespace maitre
