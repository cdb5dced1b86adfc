#include "storage/writes/turns.h"

#include "base/status.h"

namespace maitre::storage {

absl::Status TakeTurn(Transaction& transaction, const std::string& dataset) {
  // A server that is paused in its turn loses it after ten seconds.
  return transaction.Run(R"(
      SELECT set_config('idle_in_transaction_session_timeout', '10s', true),
             pg_advisory_xact_lock(hashtextextended('maitre dataset ' || $1, 0)))",
                         dataset);
}

absl::Status HoldOffDeletion(Transaction& transaction, const std::string& dataset) {
  return transaction.Run(R"(
      SELECT set_config('idle_in_transaction_session_timeout', '30s', true),
             pg_advisory_xact_lock_shared(hashtextextended('maitre deletion ' || $1, 0)),
             pg_advisory_xact_lock_shared(hashtextextended('maitre pruning ' || $1, 0)))",
                         dataset);
}

absl::Status TakeTurnToDelete(Transaction& transaction, const std::string& dataset) {
  ASSIGN_OR_RETURN(
      const Rows locked,
      transaction.Query(
          "SELECT pg_try_advisory_xact_lock(hashtextextended('maitre deletion ' || $1, 0))",
          dataset));
  if (locked[0].Bool(0)) return TakeTurn(transaction, dataset);
  return absl::AbortedError(
      absl::StrCat("dataset \"", dataset, "\" is being changed; retry when its import has ended"));
}

absl::StatusOr<bool> TakeTurnToPrune(Transaction& transaction, const std::string& dataset) {
  RETURN_IF_ERROR(TakeTurn(transaction, dataset));
  ASSIGN_OR_RETURN(
      const Rows locked,
      transaction.Query(
          "SELECT pg_try_advisory_xact_lock(hashtextextended('maitre pruning ' || $1, 0))",
          dataset));
  return locked[0].Bool(0);
}

absl::StatusOr<int64_t> NewBatch(Transaction& transaction) {
  ASSIGN_OR_RETURN(const Rows next, transaction.Query("SELECT nextval('batch_ids')"));
  return next[0].Int64(0);
}

absl::Status AddRevision(Transaction& transaction, int64_t batch, v1::Dataset& dataset) {
  dataset.set_revision(dataset.revision() + 1);
  RETURN_IF_ERROR(transaction.Run(R"(
      WITH dataset AS (
        UPDATE datasets
        SET revision = $2, update_time = clock_timestamp(), business_count = $4, review_count = $5,
            event_count = $6, restaurant_count = $7, restaurants_with_hours = $8
        WHERE id = $1)
      INSERT INTO revisions (dataset_id, revision, batch) VALUES ($1, $2, $3))",
                                  dataset.id(), dataset.revision(), batch, dataset.business_count(),
                                  dataset.review_count(), dataset.event_count(),
                                  dataset.restaurant_count(), dataset.restaurants_with_hours()));
  return transaction.Announce();
}

void SetTotals(const v1::Dataset& dataset, v1::ImportSummary& summary) {
  summary.set_dataset(dataset.name());
  summary.set_revision(dataset.revision());
  summary.set_business_count(dataset.business_count());
  summary.set_review_count(dataset.review_count());
  summary.set_event_count(dataset.event_count());
  summary.set_restaurant_count(dataset.restaurant_count());
  summary.set_restaurants_with_hours(dataset.restaurants_with_hours());
}

}  // namespace maitre::storage
