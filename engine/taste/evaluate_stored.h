// Tests stored models of tastes as they are, on ratings that none of them has seen.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "engine/evaluation/experiment.h"
#include "engine/pipeline/job.h"

namespace maitre {

// Adds to `visits`, which stays sorted, a hash of each review's user and business.
void AddVisits(const Snapshot& snapshot, std::vector<uint64_t>& visits);

// Every contender must have an artifact. The reviews outside Materials::seen_visits are hidden from
// all of them, and the ratings among those are the test.
absl::Status EvaluateStoredTaste(const Experiment& experiment, const Snapshot& snapshot,
                                 const Job& job, v1::Evaluation& evaluation);

}  // namespace maitre
