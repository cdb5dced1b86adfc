#pragma once

#include "absl/status/statusor.h"
#include "engine/records/review.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

// A view of a review that comes with a question and is not stored. INVALID_ARGUMENT if its stars
// are out of range.
absl::StatusOr<Review> ReviewInRequest(const v1::Review& given);

}  // namespace maitre
