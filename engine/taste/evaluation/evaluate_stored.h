// Tests stored models of tastes as they are, on ratings or events that none of them has seen.
#pragma once

#include "absl/status/status.h"
#include "engine/evaluation/experiment.h"
#include "engine/pipeline/job.h"

namespace maitre {

// Every contender must have an artifact. Records that are not in Materials::seen_visits are hidden
// from all of them. The test is on the ratings among those records or, if there are none, on the
// events.
absl::Status EvaluateStoredTaste(const Experiment& experiment, const Snapshot& snapshot,
                                 const Job& job, v1::Evaluation& evaluation);

}  // namespace maitre
