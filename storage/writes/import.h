// Writing any number of records into a dataset. write_queue.h is the quick way for a few.
#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/records/record_sink.h"
#include "maitre/v1/dataset.pb.h"
#include "storage/postgres/database.h"
#include "storage/writes/receipts.h"

namespace maitre::storage {

// Puts all of an import's records into a sink, and returns the start of its summary: the files that
// they came from, and anything else that only reading can tell.
using ReadRecords = absl::FunctionRef<absl::StatusOr<v1::ImportSummary>(RecordSink& sink)>;

struct ImportRules {
  // Remove the stored records that the import lacks, as snapshot_removal.h describes. If `read`
  // skipped bad rows, nothing is removed, because those may be the rows of stored records.
  bool snapshot = false;
  // Without it, a snapshot that would remove more than half of a kind is FAILED_PRECONDITION.
  bool allow_large_removal = false;
};

// Creates a dataset or adds a revision to it, in one transaction: on any error, from `read` too,
// nothing is stored. Records stream through, so memory does not grow with their number.
//
// A record replaces the one with the same id or key, whether that is stored or came earlier in
// this import. One that is stored already is not written again, and if that goes for all of them
// there is no new revision. Erased users' records are left out. If `read` marks its summary as a
// dry run, all is done and counted, and then rolled back.
//
// Other writes go on while `read` runs and while the records are merged. The import takes the
// dataset's turn only to redo the records that those writes touched, and to commit. The result is
// the same as if all of it had happened at that moment.
//
// The receipt is not looked at until `read` has returned, so `read` may fill it in.
absl::StatusOr<v1::ImportSummary> Import(Database& database, const std::string& dataset,
                                         ReadRecords read, const Receipt& receipt = {},
                                         ImportRules rules = {});

}  // namespace maitre::storage
