// Stored operations, as clients see them. storage/operations/queue.h is the side that runs them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "maitre/v1/learning_service.pb.h"
#include "maitre/v1/operation.pb.h"
#include "storage/datasets/datasets.h"
#include "storage/paging.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// How many operations may be queued or running at once.
inline constexpr int kMostUnfinished = 100;

// Queues `request`, an Operation with only its request set. It will run on `data`, in a process
// that has these plugins. If an operation already has this `request_id`, that one is returned
// instead. An empty id matches none. RESOURCE_EXHAUSTED if the queue is full.
absl::StatusOr<v1::Operation> AddOperation(Database& database, const v1::Operation& request,
                                           const std::string& request_id, DatasetRevision data,
                                           const std::set<std::string>& plugins = {});

// Makes every AddOperation wait until the transaction ends.
absl::Status HoldBackNewOperations(Transaction& transaction);

// The operation that was added with this id, if any.
absl::StatusOr<std::optional<v1::Operation>> FindOperation(Database& database,
                                                           const std::string& request_id);

absl::StatusOr<v1::Operation> GetOperation(Database& database, int32_t id);

// Newest first, without the measurements of their evaluations.
absl::StatusOr<v1::ListOperationsResponse> ListOperations(Database& database,
                                                          const v1::ListOperationsRequest& request);

// How many there are in each state, by its name.
absl::StatusOr<std::map<std::string, int64_t>> CountOperations(Database& database);

// Ends an operation at once, so that it publishes nothing. One that is done stays as it is.
absl::StatusOr<v1::Operation> CancelOperation(Database& database, int32_t id);

// FAILED_PRECONDITION unless the operation is done.
absl::Status DeleteOperation(Database& database, int32_t id);

}  // namespace maitre::storage
