#pragma once

#include <vector>

#include "absl/status/status.h"
#include "engine/evaluation/experiment.h"
#include "engine/pipeline/job.h"
#include "engine/records/snapshot.h"

namespace maitre {

// Holds out the ratings that the protocol says, and adds its sentence and the measurements of each
// contender and of the baselines that are no recipes. With `validation`, the held-out part comes
// from the training part. If the protocol keeps predictions they go to `kept`, unless that is null.
absl::Status EvaluateTaste(const Experiment& experiment, const Snapshot& snapshot, const Job& job,
                           v1::Evaluation& evaluation, std::vector<v1::HeldOutReview>* kept);

}  // namespace maitre
