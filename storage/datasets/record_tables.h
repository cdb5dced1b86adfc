// The three tables that each dataset has, and how records are laid out in them. The templates in
// migrations/ say what the columns mean.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "engine/records/event.h"
#include "engine/records/review.h"
#include "maitre/v1/records.pb.h"
#include "storage/datasets/datasets.h"
#include "storage/postgres/binary_copy.h"

namespace maitre::storage {

struct RecordTable {
  // Such as "reviews_7".
  std::string NameIn(int64_t dataset_id) const;

  // The number of the protobuf field that a column holds or is derived from.
  int FieldNumber(absl::string_view column) const;

  // A subquery for the rows that are current at a revision, and any that this transaction has
  // added. Use it to find a few rows, because each one costs a lookup in an index.
  std::string RowsAt(DatasetRevision at) const;
  // The same rows, for reading all of them. It first reads the rows that replace others, once.
  std::string AllRowsAt(DatasetRevision at) const;

  // A subquery for the rows that the revisions after `since` wrote, up to `at`, with the markers of
  // removed records. It uses an index.
  std::string RowsWrittenAfter(int32_t since, DatasetRevision at) const;

  absl::string_view kind;
  absl::string_view key;
  // The columns that hold the record, in the order of WriteColumns. The key is the first.
  absl::Span<const absl::string_view> columns;
  // The columns to keep out of the planner's statistics, where an erasure could not reach them.
  absl::Span<const absl::string_view> personal_columns;
  const google::protobuf::Descriptor* (*message_type)();
};

extern const RecordTable kBusinessTable;
extern const RecordTable kReviewTable;
extern const RecordTable kEventTable;

// A business as its row has it.
struct StoredBusiness {
  v1::Business record;
  // What HasRestaurantCategories said when the categories were stored. The rule may have changed
  // since, and a revision keeps its meaning.
  bool restaurant_by_categories = false;
};

// Attributes with an empty value are left out.
void WriteColumns(const v1::Business& business, CopyWriter& row);
void WriteColumns(const StoredBusiness& business, CopyWriter& row);
void WriteColumns(const Review& review, CopyWriter& row);
void WriteColumns(const Event& event, CopyWriter& row);

StoredBusiness ReadStoredBusiness(CopyReader& row);
// Where today's rule would judge the categories otherwise than the row does, `is_restaurant` is set
// to what the row says.
v1::Business ReadBusiness(CopyReader& row);
// The same, but it stops before the last column, which holds the attributes.
v1::Business ReadUpToAttributes(CopyReader& row);
// The results of these two point into the row's bytes.
Review ReadReview(CopyReader& row);
Event ReadEvent(CopyReader& row);

// A query that counts some rows of businesses: all, the restaurants, and the restaurants with
// hours.
std::string CountBusinessesSql(absl::string_view rows);

// Makes the planner look rows up by index for the rest of the transaction. Going by its statistics,
// it would expect each batch to be as large as the first, and each key to match many rows.
absl::Status PreferIndexes(Transaction& transaction);

}  // namespace maitre::storage
