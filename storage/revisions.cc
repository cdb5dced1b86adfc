#include "storage/revisions.h"

#include "absl/time/clock.h"
#include "engine/records/status.h"
#include "storage/record_tables.h"

namespace maitre::storage {
namespace {

constexpr absl::Duration kTurnPollInterval = absl::Milliseconds(100);

}  // namespace

absl::StatusOr<Transaction> AwaitTurn(Database& database, const std::string& dataset,
                                      absl::FunctionRef<bool()> cancelled) {
  for (; !cancelled(); absl::SleepFor(kTurnPollInterval)) {
    ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kLongWrite));
    ASSIGN_OR_RETURN(const bool locked, TryLockDataset(transaction, dataset));
    if (locked) return transaction;
  }
  return absl::CancelledError("the change was cancelled before it began");
}

absl::StatusOr<int64_t> NewBatch(Transaction& transaction) {
  ASSIGN_OR_RETURN(const Rows next, transaction.Query("SELECT nextval('batch_ids')"));
  return next[0].Int64(0);
}

absl::StatusOr<int32_t> Publish(Transaction& transaction, int64_t dataset_id, int64_t batch,
                                const v1::ImportSummary& summary) {
  for (int ordinal = 0; const v1::FileDigest& file : summary.files()) {
    RETURN_IF_ERROR(transaction.Run("INSERT INTO imported_files VALUES ($1, $2, $3, $4, $5)", batch,
                                    ++ordinal, file.name(), file.size_bytes(), file.sha256()));
  }
  RETURN_IF_ERROR(transaction.Announce());
  ASSIGN_OR_RETURN(
      const Rows revision,
      transaction.Query(R"(
      WITH dataset AS (
        UPDATE datasets
        SET revision = revision + 1, update_time = clock_timestamp(), business_count = $3,
            review_count = $4, restaurant_count = $5, restaurants_with_hours = $6
        WHERE id = $1 RETURNING id, revision)
      INSERT INTO revisions (dataset_id, revision, batch) SELECT id, revision, $2 FROM dataset
      RETURNING revision)",
                        dataset_id, batch, summary.business_count(), summary.review_count(),
                        summary.restaurant_count(), summary.restaurants_with_hours()));
  RETURN_IF_ERROR(transaction.Commit());
  return revision[0].Int32(0);
}

absl::StatusOr<Transaction> BeginLoad(Database& database, DatasetRevision at, Access access) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(access));
  ASSIGN_OR_RETURN(
      const Rows found,
      transaction.Query("SELECT 1 FROM revisions WHERE dataset_id = $1 AND revision = $2",
                        at.dataset_id, at.revision));
  if (found.empty()) {
    return absl::NotFoundError(
        absl::StrCat("the dataset has been deleted, or has no revision ", at.revision));
  }
  return transaction;
}

}  // namespace maitre::storage
