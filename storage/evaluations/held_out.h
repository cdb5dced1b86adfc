// What an evaluation held out, with its predictions: reviews for tastes, or restaurants for hours.
// They repeat a dataset's records, so unlike the evaluation's figures they go when that dataset is
// deleted. A review also goes when its author is erased.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "maitre/v1/results.pb.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// `evaluation` has just been added in this transaction. `kept` is the whole of its export.
absl::Status AddHeldOut(Transaction& transaction, const v1::Evaluation& evaluation,
                        const v1::ExportEvaluationResponse& kept);

// Passes them to `send` in order, holding no connection meanwhile. CANCELLED once that returns
// false; FAILED_PRECONDITION if the evaluation has none, or loses them during the export.
absl::Status ExportHeldOut(Database& database, int32_t evaluation_id,
                           absl::FunctionRef<bool(const v1::ExportEvaluationResponse&)> send);

}  // namespace maitre::storage
