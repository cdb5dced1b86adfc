// The restaurants that an evaluation of hours tested on, with their predictions. They repeat a
// dataset's listings, so unlike the evaluation's figures they go when that dataset is deleted.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "maitre/v1/results.pb.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// `evaluation` has just been added in this transaction.
absl::Status AddHeldOutRestaurants(Transaction& transaction, const v1::Evaluation& evaluation,
                                   absl::Span<const v1::HeldOutRestaurant> restaurants);

// Passes them to `send` in order, holding no connection meanwhile. CANCELLED once that returns
// false; FAILED_PRECONDITION if the evaluation has none.
absl::Status ExportHeldOutRestaurants(
    Database& database, int32_t evaluation_id,
    absl::FunctionRef<bool(const v1::ExportEvaluationResponse&)> send);

}  // namespace maitre::storage
