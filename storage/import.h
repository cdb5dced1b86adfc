// Writing records into a dataset.
#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/records/record_sink.h"
#include "maitre/v1/dataset.pb.h"
#include "storage/database.h"
#include "storage/datasets.h"

namespace maitre::storage {

// Puts all of an import's records into a sink, and gives the start of its summary: the files that
// they came from, and anything else that only reading can tell.
using ReadRecords = absl::FunctionRef<absl::StatusOr<v1::ImportSummary>(RecordSink& sink)>;

// Creates a dataset or adds a revision to it, in one transaction: on any error, from `read` too,
// nothing is stored. Records stream through, so memory does not grow with their number.
//
// A record replaces the one with the same id or key, whether that is stored or came earlier in
// this import. One that is stored already is not written again, and if that goes for all of them
// there is no new revision. Reviews by erased users are left out. If `read` marks its summary as a
// dry run, all is done and counted, and then rolled back.
//
// Imports into one dataset take turns, and readers never wait for them. While this one waits for
// its turn it holds no connection, and gives up as soon as `cancelled` says so.
absl::StatusOr<v1::ImportSummary> Import(Database& database, const std::string& dataset,
                                         ReadRecords read, absl::FunctionRef<bool()> cancelled);

// The same, for records that are made from the stored ones. `read` may query the dataset, which is
// at revision 0 if it is new, until it adds its first record.
using ReviseRecords = absl::FunctionRef<absl::StatusOr<v1::ImportSummary>(
    Transaction& transaction, DatasetRevision before, RecordSink& sink)>;
absl::StatusOr<v1::ImportSummary> Revise(Database& database, const std::string& dataset,
                                         ReviseRecords read, absl::FunctionRef<bool()> cancelled);

}  // namespace maitre::storage
