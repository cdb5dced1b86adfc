// Searches for the variant of a recipe that has the least loss.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/evaluation/experiment.h"

namespace maitre {

// Measures a recipe without any test data, as by cross-validation inside the training part.
using LossOf = absl::FunctionRef<absl::StatusOr<Estimate>(const Recipe&)>;

// Runs the contender's tuning sweeps in order. Each value tried is reported in the slice "tuning
// PARAMETER": its loss as `metric`, and "chosen" as 1 or 0. Feature blocks are reported likewise,
// in "tuning BRANCH", with the loss when the search last tried to add or drop each.
absl::StatusOr<Recipe> Tune(const Contender& contender, LossOf loss_of, const char* metric,
                            const Report& report);

// An upper bound on how many variants of the recipe a sweep measures.
size_t MostTrials(const v1::Sweep& sweep, const Recipe& recipe);

// Adds "chosen" to each point of the curves that ask for the one-standard-error choice by `metric`.
void MarkChoicesOnCurves(const char* metric, v1::Evaluation& evaluation);

// The position of the first loss that is within one standard error of the least.
size_t OneStandardErrorChoice(absl::Span<const Estimate> losses);

}  // namespace maitre
