#pragma once

#include "absl/status/status.h"
#include "engine/evaluation/experiment.h"
#include "engine/pipeline/job.h"
#include "engine/records/snapshot.h"

namespace maitre {

// Holds out one restaurant in five, and adds the protocol and the measurements of each contender
// and of the baselines. With `validation`, the held-out part comes from the other four fifths.
absl::Status EvaluateHours(const Experiment& experiment, const Snapshot& snapshot, const Job& job,
                           v1::Evaluation& evaluation);

}  // namespace maitre
