#pragma once

#include "absl/status/status.h"
#include "engine/evaluation/experiment.h"
#include "engine/pipeline/job.h"
#include "engine/records/snapshot.h"

namespace maitre {

// Holds out restaurants as the protocol says, and tests every contender and baseline on the same
// ones. Adds the measurements, and a sentence that describes the protocol, to `evaluation`. If the
// protocol keeps predictions, they go to `kept`, which may be null.
absl::Status EvaluateHours(const Experiment& experiment, Snapshot snapshot, const Job& job,
                           v1::Evaluation& evaluation, v1::ExportEvaluationResponse* kept);

}  // namespace maitre
