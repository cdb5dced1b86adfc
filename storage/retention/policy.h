// The retention policy, and what it says of models and operations. revisions.h prunes datasets.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "maitre/v1/removal_service.pb.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// The policy with its default `keep_for` filled in, or an empty one if it prunes nothing.
// INVALID_ARGUMENT if a value is out of range.
absl::StatusOr<v1::RetentionPolicy> CompletePolicy(v1::RetentionPolicy policy);

absl::Duration KeepFor(const v1::RetentionPolicy& policy);

// Empty if none has been set.
absl::StatusOr<v1::RetentionPolicy> GetPolicy(Database& database);

// Stores the policy, completed, and returns that.
absl::StatusOr<v1::RetentionPolicy> SetPolicy(Database& database,
                                              const v1::RetentionPolicy& policy);

// The functions below take a completed policy.

// The names, in order, that have more versions or revisions than the policy's count. A dataset is
// also listed while an earlier pruning of it is unfinished.
absl::StatusOr<std::vector<std::string>> ModelsToPrune(Database& database,
                                                       const v1::RetentionPolicy& policy);
absl::StatusOr<std::vector<std::string>> DatasetsToPrune(Database& database,
                                                         const v1::RetentionPolicy& policy);

// Deletes old finished operations, with the evaluations that checked their retrainings, and counts
// the operations.
absl::StatusOr<int32_t> PruneOperations(Database& database, const v1::RetentionPolicy& policy,
                                        bool dry_run);

}  // namespace maitre::storage
