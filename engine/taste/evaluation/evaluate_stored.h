// Tests stored models of tastes as they are, on ratings or events that none of them has seen.
#pragma once

#include "absl/status/status.h"
#include "engine/evaluation/experiment.h"
#include "engine/pipeline/job.h"

namespace maitre {

// Every contender must have an artifact. The records outside Materials::seen_visits are hidden from
// all of them. The ratings among those are the test or, if there are none, the events.
absl::Status EvaluateStoredTaste(const Experiment& experiment, const Snapshot& snapshot,
                                 const Job& job, v1::Evaluation& evaluation);

}  // namespace maitre
