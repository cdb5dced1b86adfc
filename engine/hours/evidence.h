#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/hours/estimator.h"
#include "engine/records/review.h"
#include "engine/records/week.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre {

// Up to five sentences that say when a restaurant is open or was visited, and that a week bears
// out. They count for most if they are exact, speak for hours in which the week is unlike the usual
// one, `base_rates`, and move the estimator towards it. Each later quote favours hours that the
// earlier ones left unexplained.
absl::StatusOr<std::vector<v1::Quote>> FindEvidence(const Estimator& estimator,
                                                    absl::Span<const Review> reviews,
                                                    const Week& week,
                                                    absl::Span<const float> base_rates);

}  // namespace maitre
