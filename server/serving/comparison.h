// What an evaluation shows of two versions of a model.
#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "maitre/v1/result_service.pb.h"

namespace maitre {

// Returns the two versions' figures in an evaluation, and their paired difference, if the
// challenger is better and the interval of the difference leaves out 0. An empty metric is the
// task's default, and one with no known direction is INVALID_ARGUMENT.
//
// FAILED_PRECONDITION if it is not better, or if the evaluation is no fair test of those versions.
// An evaluation tests a version either as it is stored, or by training its recipe again. The second
// says nothing of the data that the version learned from, so it is accepted only if that data
// cannot have made the challenger worse.
absl::StatusOr<v1::AliasMove::Comparison> CheckBetter(const v1::Evaluation& evaluation,
                                                      const v1::Model& challenger,
                                                      const v1::Model& holder,
                                                      absl::string_view metric);

}  // namespace maitre
