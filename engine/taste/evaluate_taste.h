#pragma once

#include "absl/status/status.h"
#include "engine/evaluation/experiment.h"
#include "engine/pipeline/job.h"
#include "engine/records/snapshot.h"

namespace maitre {

// Holds out a quarter of the ratings of users with 20 or more reviews, and adds the protocol and
// the measurements of each contender and of the baselines that need no training. With `validation`,
// the held-out part comes from the other three quarters.
absl::Status EvaluateTaste(const Experiment& experiment, const Snapshot& snapshot, const Job& job,
                           v1::Evaluation& evaluation);

}  // namespace maitre
