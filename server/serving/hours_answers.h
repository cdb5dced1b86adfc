// What every call about hours does on the way into the model and out of it.
#pragma once

#include <cstddef>

#include "absl/status/statusor.h"
#include "engine/hours/decoding/known_days.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre {

// Enough to keep every core busy, and some tens of megabytes of reviews.
inline constexpr size_t kRestaurantsPerChunk = 500;

// The days that a request gives, as fields or as text.
absl::StatusOr<KnownDays> KnownIn(const v1::PredictHoursRequest& request);
absl::StatusOr<KnownDays> KnownIn(const v1::BatchPredictHoursRequest& request);

// Adds what the model leaves out of an answer: its hours as text, and where it came from.
void Finish(const v1::Provenance& provenance, v1::PredictHoursResponse& answer);

}  // namespace maitre
