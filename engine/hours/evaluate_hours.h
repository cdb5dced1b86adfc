#pragma once

#include "absl/status/status.h"
#include "engine/evaluation/experiment.h"
#include "engine/pipeline/job.h"
#include "engine/records/snapshot.h"

namespace maitre {

// Holds out restaurants as the protocol says, and adds its sentence and the measurements of each
// contender and of the baselines. All are tested on the same restaurants.
absl::Status EvaluateHours(const Experiment& experiment, Snapshot snapshot, const Job& job,
                           v1::Evaluation& evaluation);

}  // namespace maitre
