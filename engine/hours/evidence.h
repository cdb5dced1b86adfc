#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/hours/estimator.h"
#include "engine/records/review.h"
#include "engine/records/week.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre {

// Up to five sentences that support a week. Each sentence is read as if it were all that is known
// of a restaurant, and counts for how far it moves the estimator from the usual week, `base_rates`,
// towards this one. Each later quote speaks for hours that the earlier ones left unexplained.
absl::StatusOr<std::vector<v1::Quote>> FindEvidence(const Estimator& estimator,
                                                    absl::Span<const Review> reviews,
                                                    const Week& week,
                                                    absl::Span<const float> base_rates);

}  // namespace maitre
