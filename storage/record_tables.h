// The two tables that each dataset has, and how records are laid out in them. The templates in
// migrations/001_datasets.sql say what the columns mean.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "engine/records/review.h"
#include "maitre/v1/records.pb.h"
#include "storage/binary_copy.h"
#include "storage/datasets.h"

namespace maitre::storage {

struct RecordTable {
  // Such as "reviews_7".
  std::string NameIn(int64_t dataset_id) const;

  // A subquery for the rows that hold at a revision, and any that this transaction has added.
  // `stretch` is as in storage/scan.h.
  std::string RowsAt(DatasetRevision at, absl::string_view stretch = "true") const;

  absl::string_view kind;
  absl::string_view key;
  // Those that hold the record, in the order of WriteColumns.
  absl::Span<const absl::string_view> columns;
  // Of the field of the record's message that a column holds or follows from.
  int (*field_number)(absl::string_view column);
};

extern const RecordTable kBusinessTable;
extern const RecordTable kReviewTable;

void WriteColumns(const v1::Business& business, CopyWriter& row);
void WriteColumns(const Review& review, CopyWriter& row);

v1::Business ReadBusiness(CopyReader& row);
// Points into the row.
Review ReadReview(CopyReader& row);

// Takes the sole right to change a dataset's tables, until the transaction ends. False if another
// has it. The lock is on the name, so it also covers a dataset that does not exist yet.
absl::StatusOr<bool> TryLockDataset(Transaction& transaction, const std::string& name);

}  // namespace maitre::storage
