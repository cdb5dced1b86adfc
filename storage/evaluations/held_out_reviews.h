// The reviews that an evaluation held out, with their predictions. They name users, so unlike the
// evaluation's figures they go when their dataset is deleted or their author is erased.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "maitre/v1/results.pb.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

absl::Status AddHeldOutReviews(Transaction& transaction, int32_t evaluation_id, int64_t dataset_id,
                               absl::Span<const v1::HeldOutReview> reviews);

// Passes them to `send` in order, holding no connection meanwhile. CANCELLED once that returns
// false; FAILED_PRECONDITION if the evaluation has none.
absl::Status ExportHeldOutReviews(
    Database& database, int32_t evaluation_id,
    absl::FunctionRef<bool(const v1::ExportEvaluationResponse&)> send);

}  // namespace maitre::storage
