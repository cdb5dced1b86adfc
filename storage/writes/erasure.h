// Erasing a user and taking a review down: the only changes that reach back into earlier revisions.
#pragma once

#include "absl/status/statusor.h"
#include "maitre/v1/dataset.pb.h"
#include "maitre/v1/removal_service.pb.h"
#include "storage/postgres/database.h"
#include "storage/writes/receipts.h"
#include "storage/writes/write_queue.h"

namespace maitre::storage {

// Deletes a user's reviews and events from every revision, and leaves tombstones. If there were any
// it also makes a revision with no rows, so that whatever was loaded or cached for the last one is
// dropped, and has the trainings that may have read them start again.
absl::StatusOr<v1::EraseUserResponse> EraseUser(Database& database, WriteQueue& queue,
                                                v1::EraseUserRequest request,
                                                const Receipt& receipt = {});

// Does the same for some reviews, and for the copies of their text under other ids.
absl::StatusOr<v1::TakeDownReviewsResponse> TakeDownReviews(
    WriteQueue& queue, const v1::TakeDownReviewsRequest& request, const Receipt& receipt = {});

}  // namespace maitre::storage
