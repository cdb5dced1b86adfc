// Stored datasets: describing, deleting and loading them. storage/writes/ writes them.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/records/snapshot.h"
#include "maitre/v1/dataset.pb.h"
#include "maitre/v1/dataset_service.pb.h"
#include "storage/paging.h"
#include "storage/postgres/database.h"
#include "storage/writes/receipts.h"

namespace maitre::storage {

// One revision of one dataset. Only an erasure changes its records, and an erasure also makes a
// newer revision. So the newest revision can serve as the key of a cache.
struct DatasetRevision {
  // Never used twice, even for a dataset of the same name.
  int64_t dataset_id = 0;
  int32_t revision = 0;
  // When it was made, in Unix microseconds, or zero if that was not read. After a failover to a
  // standby that lagged, a revision's number is used again, and only this tells the two apart.
  int64_t made_at = 0;

  bool operator==(const DatasetRevision&) const = default;
};

struct StoredDataset {
  int64_t id = 0;
  v1::Dataset description;
  int64_t erasure_count = 0;

  DatasetRevision newest() const { return {id, description.revision()}; }
};

absl::Status NoSuchDataset(absl::string_view name);

// NOT_FOUND if there is no such dataset.
absl::StatusOr<StoredDataset> GetDataset(Database& database, const std::string& name);

// The same within a transaction, which gives nothing if there is none.
absl::StatusOr<std::optional<StoredDataset>> FindDataset(Transaction& transaction,
                                                         const std::string& name);

// Lists them in the order of their names.
absl::StatusOr<v1::ListDatasetsResponse> ListDatasets(Database& database,
                                                      const v1::ListDatasetsRequest& request);

// Deletes every revision. While a model trained on the dataset exists this is FAILED_PRECONDITION,
// naming the model, unless `force` is set, which deletes those models too.
absl::Status DeleteDataset(Database& database, const std::string& name, bool force,
                           const Receipt& receipt = {});

// The functions below are NOT_FOUND if the revision does not exist, or no longer does.

// Begins a transaction that reads one revision.
absl::StatusOr<Transaction> BeginLoad(Database& database, DatasetRevision at,
                                      Access access = Access::kRead);

// Every business, restaurant or not, with its reviews and events.
absl::StatusOr<Snapshot> LoadSnapshot(Database& database, DatasetRevision at);

// The same, but a review that has stars comes without its text.
absl::StatusOr<Snapshot> LoadRatings(Database& database, DatasetRevision at);

// Every business with its reviews, and no events.
absl::StatusOr<Snapshot> LoadReviews(Database& database, DatasetRevision at);

// Every business, with none of its attributes, reviews or events.
absl::StatusOr<Snapshot> LoadListings(Database& database, DatasetRevision at);

// Every business, but only the reviews of those in `reviewed_ids`, and no events. It scans the
// whole table of reviews.
absl::StatusOr<Snapshot> ScanSnapshot(Database& database, DatasetRevision at,
                                      absl::Span<const std::string> reviewed_ids);

// Only the businesses with these ids and their reviews, found by index. Unknown ids are left out.
absl::StatusOr<Snapshot> LoadSnapshot(Database& database, DatasetRevision at,
                                      absl::Span<const std::string> business_ids,
                                      Access access = Access::kRead);

// The same, with their events too.
absl::StatusOr<Snapshot> LoadWithEvents(Database& database, DatasetRevision at,
                                        absl::Span<const std::string> business_ids);

// The ids of the businesses whose record, reviews or events differ between two revisions. It gives
// nothing if they cannot be listed: when a revision in between wrote no rows, as an erasure does,
// or when `at` does not follow from `since`.
absl::StatusOr<std::optional<std::vector<std::string>>> ChangedBusinesses(Database& database,
                                                                          DatasetRevision since,
                                                                          DatasetRevision at);

// The ids of the businesses that have at least one review.
absl::StatusOr<std::set<std::string>> ReviewedBusinesses(Database& database, DatasetRevision at);

}  // namespace maitre::storage
