// What the writes that take one message do to a dataset. Each result refers to its request, and
// still lacks its dataset and its receipt.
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
