// The evaluations that ship with the server.
#pragma once

#include <vector>

#include "absl/status/status.h"
#include "maitre/v1/operation.pb.h"

namespace maitre {

// The studies of both tasks.
std::vector<v1::Study> Studies();

// Fills in what a request leaves to its study, and the default candidate if it still has none.
// Doing so again changes nothing. INVALID_ARGUMENT lists the task's studies.
absl::Status ExpandStudy(v1::EvaluateRequest& request);

}  // namespace maitre
