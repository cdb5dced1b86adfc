#pragma once

#include "absl/status/statusor.h"
#include "storage/database.h"
#include "storage/datasets.h"

namespace maitre::storage {

// Begins a transaction that reads one revision. NOT_FOUND if that does not exist, or no longer
// does.
absl::StatusOr<Transaction> BeginLoad(Database& database, DatasetRevision at,
                                      Access access = Access::kRead);

}  // namespace maitre::storage
