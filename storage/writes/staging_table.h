#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/records/record_sink.h"
#include "storage/datasets/datasets.h"
#include "storage/datasets/record_tables.h"
#include "storage/postgres/binary_copy.h"
#include "storage/postgres/database.h"
#include "storage/writes/snapshot_removal.h"

namespace maitre::storage {

// Where one import copies one kind of record. Only its transaction sees the table, and none of the
// work here needs the dataset's turn.
//
// In a dataset's first import, the staging table becomes the dataset's table. Later imports merge
// their new and changed rows into the dataset's table, where others see them only after the commit.
class StagingTable {
 public:
  struct Counts {
    int64_t written() const { return added + replaced; }
    int64_t changes() const { return written() + removed; }

    int64_t added = 0;
    int64_t replaced = 0;
    int64_t removed = 0;
    int64_t duplicates = 0;  // Rows that gave way to a later one with the same key.
    int64_t erased = 0;      // Rows that the tombstones of erased users kept out.
    int64_t taken_down = 0;  // Rows that those of takedowns kept out.
  };

  // `new_dataset_id` is set if the dataset does not exist yet.
  StagingTable(Transaction& transaction, const RecordTable& table, int64_t batch,
               std::optional<int64_t> new_dataset_id);

  const RecordTable& table() const { return table_; }
  const std::string& name() const { return name_; }
  const Counts& counts() const { return counts_; }
  int64_t row_count() const { return row_count_; }

  // Appends a record to the bytes of a COPY.
  template <typename Record>
  void WriteRow(const Record& record, FieldSet given, CopyWriter& row) {
    BeginRow(given, row);
    if constexpr (std::is_same_v<Record, v1::Business>) WriteRemovedAttributes(record, row);
    WriteColumns(record, row);
  }
  // The first call creates the table.
  absl::StatusOr<CopyIn> BeginCopy();
  // Indexes the keys, and drops each row that a later one repeats. Call it after the last COPY.
  absl::Status Finish();

  // Builds the other indexes that a dataset's own table has.
  absl::Status PrepareAsOwn();
  // Leaves the table as the new dataset's own.
  absl::Status KeepAsOwn();

  // Makes the merge that of a snapshot, which gives way to the live writes since the import began.
  // If it `removes`, the records that it lacks are removed. Call it before MergeInto.
  absl::Status MergeAsSnapshot(bool removes);
  // Absent unless the merge removes records.
  const std::optional<SnapshotRemoval>& removal() const { return removal_; }

  // Merges the rows into a dataset as it is now. A field that was not given keeps its stored value.
  // A later call redoes only the records that other writes have touched since, so it is quick.
  absl::Status MergeInto(const StoredDataset& dataset);
  // How many rows MergeInto would read if it were called now. It may stop counting at `enough`.
  absl::StatusOr<int64_t> RowsToRedo(const StoredDataset& dataset, int64_t enough) const;
  absl::Status Drop();

 private:
  bool of_businesses() const { return &table_ == &kBusinessTable; }
  void BeginRow(FieldSet given, CopyWriter& row);
  static void WriteRemovedAttributes(const v1::Business& business, CopyWriter& row);
  // Whether an erasure or a takedown since the last merge may affect this table.
  bool HasErasedSince(const StoredDataset& dataset) const;
  absl::Status MergeAll(const StoredDataset& dataset);
  absl::Status MergeTouched(const StoredDataset& dataset);
  // Deletes the staged rows that tombstones keep out, among those that meet `condition`.
  absl::Status DropErased(int64_t dataset_id, absl::string_view condition,
                          const std::vector<std::string>& keys);
  // Deletes the merged rows that meet a condition on `merged`, and returns their keys.
  absl::StatusOr<std::vector<std::string>> Withdraw(int64_t dataset_id,
                                                    absl::string_view condition);
  // `condition` chooses among the rows `incoming`, and may use $1 for `keys`. `order` is an ORDER
  // BY, or is empty.
  absl::Status InsertChanges(DatasetRevision at, absl::string_view condition,
                             const std::vector<std::string>& keys, absl::string_view order);

  Transaction& transaction_;
  const RecordTable& table_;
  const int64_t batch_;
  const bool first_import_;
  const std::string name_;
  bool created_ = false;
  bool prepared_ = false;
  bool snapshot_ = false;
  std::optional<SnapshotRemoval> removal_;
  int64_t row_count_ = 0;
  std::optional<StoredDataset> merged_into_;
  Counts counts_;
};

// Refreshes the planner's statistics of a table of records. Without them it may join two large
// tables row by row.
absl::Status Analyze(Transaction& transaction, absl::string_view table);

}  // namespace maitre::storage
