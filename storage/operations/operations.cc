#include "storage/operations/operations.h"

#include "base/status.h"
#include "storage/evaluations/evaluations.h"
#include "storage/models/models.h"

namespace maitre::storage {
namespace {

constexpr char kSelect[] = R"(
    SELECT id, request, result, state, stage, progress, revision, attempt, peak_memory_bytes,
           create_time, start_time, end_time, worker
    FROM operations )";

absl::StatusOr<v1::Operation> ToOperation(const Row& row) {
  v1::Operation operation;
  operation.set_id(row.Int32(0));
  RETURN_IF_ERROR(row.Json(1, operation));
  RETURN_IF_ERROR(row.Json(2, operation));
  if (v1::Operation::State state; v1::Operation::State_Parse(row.Text(3), &state)) {
    operation.set_state(state);
  }
  operation.set_stage(row.Text(4));
  operation.set_progress(static_cast<float>(row.Double(5)));
  operation.set_revision(row.Int32(6));
  operation.set_attempt(row.Int32(7));
  operation.set_peak_memory_bytes(row.Int64(8));
  *operation.mutable_create_time() = row.Time(9);
  if (!row.IsNull(10)) *operation.mutable_start_time() = row.Time(10);
  if (!row.IsNull(11)) *operation.mutable_end_time() = row.Time(11);
  operation.set_worker(row.Text(12));
  operation.set_done(operation.has_end_time());
  return operation;
}

absl::StatusOr<v1::Operation> ReadOperation(Transaction& transaction, int32_t id) {
  ASSIGN_OR_RETURN(const Rows rows, transaction.Query(absl::StrCat(kSelect, "WHERE id = $1"), id));
  if (rows.empty()) {
    return absl::NotFoundError(
        absl::StrCat("there is no operation ", id, "; list the operations that there are"));
  }
  ASSIGN_OR_RETURN(v1::Operation operation, ToOperation(rows[0]));
  if (operation.has_evaluation()) {
    RETURN_IF_ERROR(ReadMeasurements(transaction, *operation.mutable_evaluation()));
  }
  return operation;
}

// Commits a change to an operation, and returns the operation as the change left it.
absl::StatusOr<v1::Operation> CommitChange(Transaction& transaction, int32_t id) {
  ASSIGN_OR_RETURN(v1::Operation operation, ReadOperation(transaction, id));
  RETURN_IF_ERROR(transaction.Announce());
  RETURN_IF_ERROR(transaction.Commit());
  return operation;
}

}  // namespace

absl::StatusOr<v1::Operation> AddOperation(Database& database, const v1::Operation& request,
                                           const std::string& request_id, DatasetRevision data,
                                           const std::set<std::string>& plugins) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  RETURN_IF_ERROR(HoldBackNewOperations(transaction));
  // If the revision has just been pruned, the next kept one stands in. The update changes nothing,
  // but makes RETURNING give the row that was there.
  ASSIGN_OR_RETURN(const Rows added,
                   transaction.Query(R"(
      INSERT INTO operations (request_id, request, dataset_id, revision, plugins)
      VALUES (nullif($1, ''), $2, $3, coalesce((
        SELECT min(revision) FROM revisions WHERE dataset_id = $3 AND revision >= $4 AND NOT pruned
      ), $4), $5)
      ON CONFLICT (request_id) DO UPDATE SET request_id = excluded.request_id
      RETURNING id)",
                                     request_id, request, data.dataset_id, data.revision,
                                     std::vector(plugins.begin(), plugins.end())));
  ASSIGN_OR_RETURN(const Rows unfinished,
                   transaction.Query("SELECT count(*) FROM operations WHERE end_time IS NULL"));
  if (unfinished[0].Int32(0) > kMostUnfinished) {
    return absl::ResourceExhaustedError(absl::StrCat(
        kMostUnfinished, " operations are unfinished; wait for some, or cancel them, then retry"));
  }
  return CommitChange(transaction, added[0].Int32(0));
}

absl::Status HoldBackNewOperations(Transaction& transaction) {
  return transaction.Run("SELECT pg_advisory_xact_lock(hashtext('maitre queue'))");
}

absl::StatusOr<std::optional<v1::Operation>> FindOperation(Database& database,
                                                           const std::string& request_id) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kRead));
  ASSIGN_OR_RETURN(
      const Rows found,
      transaction.Query("SELECT id FROM operations WHERE request_id = $1", request_id));
  if (found.empty()) return std::nullopt;
  return ReadOperation(transaction, found[0].Int32(0));
}

absl::StatusOr<v1::Operation> GetOperation(Database& database, int32_t id) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kRead));
  return ReadOperation(transaction, id);
}

absl::StatusOr<v1::ListOperationsResponse> ListOperations(
    Database& database, const v1::ListOperationsRequest& request) {
  ASSIGN_OR_RETURN(const Page page,
                   Page::Parse("operations", request.page_size(), request.page_token()));
  return ListNewestFirst(database, kSelect, page, ToOperation,
                         &v1::ListOperationsResponse::mutable_operations);
}

absl::StatusOr<std::map<std::string, int64_t>> CountOperations(Database& database) {
  ASSIGN_OR_RETURN(const Rows rows,
                   database.Read("SELECT state, count(*) FROM operations GROUP BY state"));
  std::map<std::string, int64_t> counts;
  for (int state = v1::Operation::QUEUED; state <= v1::Operation::State_MAX; ++state) {
    counts[v1::Operation::State_Name(state)] = 0;
  }
  for (const Row& row : rows) counts[row.Text(0)] = row.Int64(1);
  return counts;
}

absl::StatusOr<v1::Operation> CancelOperation(Database& database, int32_t id) {
  v1::Operation result;
  result.mutable_error()->set_code(static_cast<int32_t>(absl::StatusCode::kCancelled));
  result.mutable_error()->set_message("the operation was cancelled");
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  RETURN_IF_ERROR(transaction.Run("SELECT 1 FROM operations WHERE id = $1 FOR UPDATE", id));
  RETURN_IF_ERROR(transaction.Run(R"(
      UPDATE operations SET state = 'CANCELLED', result = $2, end_time = now()
      WHERE id = $1 AND end_time IS NULL)",
                                  id, result));
  RETURN_IF_ERROR(DropStaged(transaction, id));
  return CommitChange(transaction, id);
}

absl::Status DeleteOperation(Database& database, int32_t id) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  ASSIGN_OR_RETURN(const v1::Operation operation, ReadOperation(transaction, id));
  if (!operation.done()) {
    return absl::FailedPreconditionError(
        absl::StrCat("operation ", id, " is not done; wait for it, or cancel it first"));
  }
  RETURN_IF_ERROR(transaction.Run("DELETE FROM operations WHERE id = $1", id));
  return transaction.Commit();
}

}  // namespace maitre::storage
