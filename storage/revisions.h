// The transactions that make a dataset's revisions, and those that read one.
#pragma once

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "maitre/v1/dataset.pb.h"
#include "storage/database.h"
#include "storage/datasets.h"

namespace maitre::storage {

// Waits for the sole right to change a dataset. It holds no connection meanwhile, and gives up as
// soon as `cancelled` says so.
absl::StatusOr<Transaction> AwaitTurn(Database& database, const std::string& dataset,
                                      absl::FunctionRef<bool()> cancelled);

// An id for the rows that one turn writes. Within a dataset they grow with its revisions.
absl::StatusOr<int64_t> NewBatch(Transaction& transaction);

// Stores the files and totals in `summary`, gives the batch its revision number, and commits.
absl::StatusOr<int32_t> Publish(Transaction& transaction, int64_t dataset_id, int64_t batch,
                                const v1::ImportSummary& summary);

// NOT_FOUND if the revision does not exist, or no longer does.
absl::StatusOr<Transaction> BeginLoad(Database& database, DatasetRevision at,
                                      Access access = Access::kRead);

}  // namespace maitre::storage
