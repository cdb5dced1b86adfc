#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "maitre/v1/result_service.pb.h"

namespace maitre {

// The two versions' figures, if the evaluation shows that `challenger` beats `holder`. An empty
// metric is the task's default, and one with no known direction is INVALID_ARGUMENT.
//
// FAILED_PRECONDITION if it does no better, or if the evaluation is no fair test of those versions.
// A version stands in an evaluation either as it is stored, or as its recipe trained afresh. The
// second says nothing of the data that the version learned from, so it counts only where that data
// cannot be to the challenger's disadvantage.
absl::StatusOr<v1::AliasMove::Comparison> CheckBetter(const v1::Evaluation& evaluation,
                                                      const v1::Model& challenger,
                                                      const v1::Model& holder,
                                                      absl::string_view metric);

}  // namespace maitre
