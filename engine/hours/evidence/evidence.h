#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/hours/recipes/estimator.h"
#include "engine/records/review.h"
#include "engine/records/week.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre {

// Returns up to five sentences that say when a restaurant is open or was visited, and that agree
// with `week`. It prefers sentences that state exact times, that are about hours in which `week`
// differs from `base_rates`, and that move the estimator towards `week`. Each later quote favours
// hours that the earlier ones did not cover.
absl::StatusOr<std::vector<v1::Quote>> FindEvidence(const Estimator& estimator,
                                                    absl::Span<const Review> reviews,
                                                    const Week& week,
                                                    absl::Span<const float> base_rates);

}  // namespace maitre
