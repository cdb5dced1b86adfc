#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "engine/records/record_sink.h"
#include "storage/binary_copy.h"
#include "storage/database.h"
#include "storage/datasets.h"
#include "storage/record_tables.h"

namespace maitre::storage {

// Where one import copies one kind of record, and how those then join the dataset. A first import
// copies straight into the dataset's own table and indexes it afterwards. A later one copies into
// a temporary table, from which only what differs goes on, with the stored value of any field that
// was not given.
class IncomingTable {
 public:
  struct Outcome {
    int64_t added = 0;
    int64_t replaced = 0;
    int64_t duplicates = 0;  // Rows that gave way to a later one with the same key.
  };

  // `before` is the dataset's newest revision, or 0 if it is new.
  IncomingTable(const RecordTable& table, DatasetRevision before);

  const std::string& name() const { return name_; }

  absl::Status Create(Transaction& transaction) const;
  absl::StatusOr<CopyIn> BeginCopy(Transaction& transaction) const;
  // Writes what comes before a record's own columns.
  void BeginRow(int64_t batch, int64_t ordinal, FieldSet given, CopyWriter& row) const;
  // Call once all `row_count` rows have been copied in.
  absl::StatusOr<Outcome> Merge(Transaction& transaction, int64_t row_count) const;

 private:
  bool is_first() const { return before_.revision == 0; }

  absl::StatusOr<Outcome> Index(Transaction& transaction, int64_t row_count) const;
  absl::StatusOr<Outcome> InsertChanges(Transaction& transaction) const;
  absl::StatusOr<int64_t> DropDuplicates(Transaction& transaction) const;

  const RecordTable& table_;
  DatasetRevision before_;
  std::string name_;
};

}  // namespace maitre::storage
