// What an evaluation shows of two versions of a model.
#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "maitre/v1/result_service.pb.h"

namespace maitre {

// The two versions' figures in an evaluation, and their paired difference. An empty metric is the
// task's default, and one with no known direction is INVALID_ARGUMENT.
//
// FAILED_PRECONDITION if the evaluation is no fair test of those versions. A version stands in an
// evaluation either as it is stored, or as its recipe trained afresh. The second says nothing of
// the data that the version learned from, so it counts only where that data cannot be to the
// challenger's disadvantage.
absl::StatusOr<v1::AliasMove::Comparison> CompareVersions(const v1::Evaluation& evaluation,
                                                          const v1::Model& challenger,
                                                          const v1::Model& holder,
                                                          absl::string_view metric);

enum class Standing { kBetter, kCannotTell, kWorse };

// How the challenger stands in a comparison from CompareVersions. It is better or worse only if the
// interval of the difference leaves out 0.
Standing StandingIn(const v1::AliasMove::Comparison& comparison);

// The comparison if the challenger is better. Otherwise FAILED_PRECONDITION, with the figures.
absl::StatusOr<v1::AliasMove::Comparison> CheckBetter(const v1::Evaluation& evaluation,
                                                      const v1::Model& challenger,
                                                      const v1::Model& holder,
                                                      absl::string_view metric);

}  // namespace maitre
