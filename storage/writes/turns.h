// Writes to one dataset take turns, on all servers. A turn covers only the step that makes a
// revision, so a writer must never wait for a client while it has one.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "maitre/v1/dataset.pb.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// Waits for the sole right to make a dataset's next revision, and keeps it until the transaction
// ends. The turn belongs to the name, so it also covers a dataset that does not exist yet.
absl::Status TakeTurn(Transaction& transaction, const std::string& dataset);

// Keeps a dataset from being deleted or pruned until the transaction ends. It holds up no other
// write.
absl::Status HoldOffDeletion(Transaction& transaction, const std::string& dataset);

// Takes the turn in order to delete a dataset. ABORTED if another transaction holds that off.
absl::Status TakeTurnToDelete(Transaction& transaction, const std::string& dataset);

// Takes the turn in order to prune a dataset. False if another transaction holds that off.
absl::StatusOr<bool> TakeTurnToPrune(Transaction& transaction, const std::string& dataset);

// An id for the rows that one transaction writes. Batches are numbered as they begin, which for an
// import can be long before it makes its revision.
absl::StatusOr<int64_t> NewBatch(Transaction& transaction);

// Makes a batch the next revision of the dataset, with the counts that `dataset` has now, and
// advances its revision. The transaction must have the turn.
absl::Status AddRevision(Transaction& transaction, int64_t batch, v1::Dataset& dataset);

// Fills in a summary's dataset, revision and totals.
void SetTotals(const v1::Dataset& dataset, v1::ImportSummary& summary);

}  // namespace maitre::storage
