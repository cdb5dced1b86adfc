// How a person's verdict on a business's hours outlasts later imports.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// An SQL expression for the fields that the staged business `incoming` may change in the stored one
// `known`, as bits by field number.
//
// A row is stale if its business has a verdict, and the row has no hours or hours that the business
// had in any kept row. It then leaves the hours and the verdict alone. Any other hours are new
// information, and end any verdict but "closed for good". To be never open counts as hours. A row
// that has the checked hours keeps the verdict, and may still bring a new `hours_text`.
std::string ChangeableFieldsSql(int64_t dataset_id);

// How many verdicts the rows of a batch have ended.
absl::StatusOr<int32_t> CountEndedVerdicts(Transaction& transaction, int64_t dataset_id,
                                           int64_t batch);

}  // namespace maitre::storage
