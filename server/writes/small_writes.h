// The rules of AddReviews, AddEvents, UpdateBusiness and RecordVerdicts: which records each request
// makes, given the stored ones. A result refers to its request, which must outlive it. The caller
// fills in its dataset and its receipt.
#pragma once

#include "absl/status/statusor.h"
#include "maitre/v1/dataset_service.pb.h"
#include "storage/writes/small_write.h"

namespace maitre {

absl::StatusOr<storage::SmallWrite> SmallWriteFor(const v1::AddReviewsRequest& request);
absl::StatusOr<storage::SmallWrite> SmallWriteFor(const v1::AddEventsRequest& request);
absl::StatusOr<storage::SmallWrite> SmallWriteFor(const v1::UpdateBusinessRequest& request);
absl::StatusOr<storage::SmallWrite> SmallWriteFor(const v1::RecordVerdictsRequest& request);

}  // namespace maitre
