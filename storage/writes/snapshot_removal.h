// What an import under `snapshot` removes: the stored records that it lacks, of the kinds that it
// holds. Each kind of event is a kind of its own.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "storage/datasets/record_tables.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// A condition that holds if a live write has added, changed or removed the record in the row
// `alias` since the import of `batch` began. A snapshot's files are older than such a write.
std::string IsWrittenSinceSql(const RecordTable& table, absl::string_view alias, int64_t dataset_id,
                              int64_t batch);

// The removals from one table. Two sorts of record are never removed: those that a live write has
// stored since the import began, and those that a live write gave no id, as no file could name
// them.
class SnapshotRemoval {
 public:
  // `staged` names the table that has the import's rows of this kind.
  SnapshotRemoval(Transaction& transaction, const RecordTable& table, std::string staged,
                  int64_t batch)
      : transaction_(transaction), table_(table), staged_(std::move(staged)), batch_(batch) {}

  // Adds the markers to the import's batch, and counts them. Call it after the rows are merged.
  absl::StatusOr<int64_t> MarkAll(DatasetRevision at);
  // The same for only some keys. `keys` is an SQL array, which may use $1 for `values`.
  absl::StatusOr<int64_t> MarkAmong(DatasetRevision at, absl::string_view keys,
                                    const std::vector<std::string>& values);

  // How many records MarkAll kept because a live write gave them no id.
  int64_t kept_without_id() const { return kept_without_id_; }

  // A phrase such as "900 of the 1000 reviews" for each kind that has lost more than half.
  const std::vector<std::string>& large_removals() const { return large_removals_; }

 private:
  struct Marked {
    int64_t markers = 0;
    int64_t kept_without_id = 0;
  };

  // An SQL expression that tells the kinds in this table apart.
  absl::string_view KindSql() const;
  absl::Status FindHeldKinds();
  absl::StatusOr<Marked> Mark(DatasetRevision at, absl::string_view rows,
                              absl::string_view condition, const std::vector<std::string>& values);
  absl::Status FindLargeRemovals(DatasetRevision at);

  Transaction& transaction_;
  const RecordTable& table_;
  const std::string staged_;
  const int64_t batch_;
  std::vector<std::string> held_kinds_;
  int64_t kept_without_id_ = 0;
  std::vector<std::string> large_removals_;
};

}  // namespace maitre::storage
