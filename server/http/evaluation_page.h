#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "maitre/v1/results.pb.h"

namespace maitre {

// One HTML file that holds an evaluation and the dashboard's code, which draws it. Its security
// policy lets it run that code alone, and fetch nothing.
absl::StatusOr<std::string> EvaluationPage(const v1::Evaluation& evaluation);

}  // namespace maitre
