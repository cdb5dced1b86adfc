// Pruning a dataset's old revisions, in two steps. First they are marked, and can no longer be
// read. Then the rows that no other revision shows are swept away.
//
// Both steps are made of short transactions that take the dataset's turn. So writes go on, any
// number of servers may prune at once, and a pruning that is cut off is finished by the next.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "maitre/v1/removal_service.pb.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// These take a completed policy. NOT_FOUND if the dataset has been deleted.

absl::StatusOr<v1::PruneResponse::OfDataset> PruneRevisions(Database& database,
                                                            const std::string& dataset,
                                                            const v1::RetentionPolicy& policy);

// Says what PruneRevisions would do once the models `going`, given as NAME@VERSION, were deleted.
absl::StatusOr<v1::PruneResponse::OfDataset> PreviewPruning(Database& database,
                                                            const std::string& dataset,
                                                            const v1::RetentionPolicy& policy,
                                                            const std::vector<std::string>& going);

}  // namespace maitre::storage
