#pragma once

#include <vector>

#include "absl/status/status.h"
#include "engine/evaluation/experiment.h"
#include "engine/pipeline/job.h"
#include "engine/records/snapshot.h"

namespace maitre {

// Splits the data as the protocol says, then trains and tests each contender and the built-in
// baselines. Adds a description of the split and all measurements to `evaluation`. For a
// validation, the tested part comes from within the training part. If the protocol keeps
// predictions and `kept` is not null, they are written there.
absl::Status EvaluateTaste(const Experiment& experiment, const Snapshot& snapshot, const Job& job,
                           v1::Evaluation& evaluation, v1::ExportEvaluationResponse* kept);

}  // namespace maitre
