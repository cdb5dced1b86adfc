// Stored datasets: describing, deleting and loading them. storage/import.h writes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/records/snapshot.h"
#include "maitre/v1/dataset.pb.h"
#include "storage/database.h"
#include "storage/paging.h"

namespace maitre::storage {

// One revision of one dataset. Its records change only by an erasure, which makes a newer one, so
// the newest can be the key of a cache.
struct DatasetRevision {
  // Never used twice, even for a dataset of the same name.
  int64_t dataset_id = 0;
  int32_t revision = 0;

  bool operator==(const DatasetRevision&) const = default;
};

struct StoredDataset {
  int64_t id = 0;
  v1::Dataset description;

  DatasetRevision newest() const { return {id, description.revision()}; }
};

absl::Status NoSuchDataset(absl::string_view name);

// NOT_FOUND if there is no such dataset.
absl::StatusOr<StoredDataset> GetDataset(Database& database, const std::string& name);

// By name.
absl::StatusOr<Listed<v1::Dataset>> ListDatasets(Database& database, int32_t page_size,
                                                 absl::string_view page_token);

// Deletes every revision. While a model trained on the dataset exists this is FAILED_PRECONDITION,
// naming the model, unless `force` is set, which deletes those models too.
absl::Status DeleteDataset(Database& database, const std::string& name, bool force);

// The loads below are NOT_FOUND if the revision does not exist, or no longer does.

// Every business, restaurant or not, with its reviews.
absl::StatusOr<Snapshot> LoadSnapshot(Database& database, DatasetRevision at);

// The same, but a review that has stars comes without its text.
absl::StatusOr<Snapshot> LoadRatings(Database& database, DatasetRevision at);

// Every business, with none of its reviews.
absl::StatusOr<Snapshot> LoadListings(Database& database, DatasetRevision at);

// Every business, with the reviews of these alone. It reads them all, in the order of the disk.
absl::StatusOr<Snapshot> ScanSnapshot(Database& database, DatasetRevision at,
                                      absl::Span<const std::string> reviewed_ids);

// Only the businesses with these ids, found by index. Unknown ids are left out.
absl::StatusOr<Snapshot> LoadSnapshot(Database& database, DatasetRevision at,
                                      absl::Span<const std::string> business_ids);
absl::StatusOr<Snapshot> LoadSnapshot(Transaction& transaction, DatasetRevision at,
                                      absl::Span<const std::string> business_ids);

// The ids of the businesses whose record or reviews differ between an earlier revision and `at`.
// None if some revision in between wrote no rows, so that they do not tell what changed.
absl::StatusOr<std::optional<std::vector<std::string>>> ChangedBusinesses(Database& database,
                                                                          int32_t since,
                                                                          DatasetRevision at);

struct ListedBusiness {
  v1::Business business;
  int32_t review_count = 0;
};

// Every business, in the order of their ids, without the cost of loading review text.
absl::StatusOr<std::vector<ListedBusiness>> LoadBusinesses(Database& database, DatasetRevision at);

}  // namespace maitre::storage
