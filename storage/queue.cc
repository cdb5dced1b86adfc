#include "storage/queue.h"

#include <utility>

#include "engine/records/status.h"
#include "storage/evaluations.h"
#include "storage/held_out_reviews.h"
#include "storage/models.h"

namespace maitre::storage {
namespace {

// A transaction that has locked the row of an attempt's operation, and found the attempt current.
struct Fenced {
  Transaction transaction;
  DatasetRevision data;
};

absl::StatusOr<Fenced> Fence(Database& database, Attempt attempt) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  ASSIGN_OR_RETURN(const Rows rows, transaction.Query(R"(
      SELECT dataset_id, revision FROM operations
      WHERE id = $1 AND attempt = $2 AND state = 'RUNNING' FOR UPDATE)",
                                                      attempt.operation_id, attempt.number));
  if (rows.empty()) {
    return absl::AbortedError(absl::StrCat("operation ", attempt.operation_id,
                                           " has ended, or has passed to another attempt"));
  }
  return Fenced{std::move(transaction), {rows[0].Int64(0), rows[0].Int32(1)}};
}

// Records a result, which is an Operation with nothing else set.
absl::Status End(Transaction& transaction, int32_t operation_id, const v1::Operation& result) {
  const char* outcome =
      result.has_error() ? "state = 'FAILED'" : "state = 'SUCCEEDED', stage = '', progress = 1";
  RETURN_IF_ERROR(transaction.Run(absl::StrCat("UPDATE operations SET ", outcome,
                                               ", result = $2, end_time = now() WHERE id = $1"),
                                  operation_id, result));
  return transaction.Announce();
}

v1::Operation ErrorResult(const absl::Status& error) {
  v1::Operation result;
  result.mutable_error()->set_code(error.raw_code());
  result.mutable_error()->set_message(std::string(error.message()));
  return result;
}

}  // namespace

absl::StatusOr<std::optional<Attempt>> Claim(Database& database) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  std::optional<Attempt> attempt;
  while (!attempt) {
    ASSIGN_OR_RETURN(const Rows next, transaction.Query(R"(
        SELECT id, attempt + 1, lapsed_attempts + (state = 'RUNNING')::integer FROM operations
        WHERE end_time IS NULL AND (state = 'QUEUED' OR lease_end < now())
        ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)"));
    if (next.empty()) break;
    const int32_t id = next[0].Int32(0);
    const int32_t lapses = next[0].Int32(2);
    if (lapses >= kMostLapses) {
      RETURN_IF_ERROR(End(transaction, id,
                          ErrorResult(absl::AbortedError(
                              absl::StrCat("the operation was cut off ", lapses,
                                           " times; see the server's log, then ask again")))));
      continue;
    }
    attempt = Attempt{id, next[0].Int32(1)};
    RETURN_IF_ERROR(transaction.Run(R"(
        UPDATE operations
        SET state = 'RUNNING', attempt = $2, lapsed_attempts = $3, stage = '', progress = 0,
            start_time = now(), progress_time = now(), lease_end = now() + $4 * interval '1s'
        WHERE id = $1)",
                                    id, attempt->number, lapses, absl::ToDoubleSeconds(kLease)));
  }
  RETURN_IF_ERROR(transaction.Commit());
  return attempt;
}

absl::Status ExpireLeases(Database& database) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  RETURN_IF_ERROR(
      transaction.Run("UPDATE operations SET lease_end = '-infinity' WHERE end_time IS NULL"));
  return transaction.Commit();
}

absl::StatusOr<absl::Duration> Renew(Database& database, Attempt attempt) {
  ASSIGN_OR_RETURN(Fenced fenced, Fence(database, attempt));
  ASSIGN_OR_RETURN(const Rows rows,
                   fenced.transaction.Query(R"(
      UPDATE operations SET lease_end = clock_timestamp() + $2 * interval '1s' WHERE id = $1
      RETURNING extract(epoch FROM clock_timestamp() - progress_time))",
                                            attempt.operation_id, absl::ToDoubleSeconds(kLease)));
  RETURN_IF_ERROR(fenced.transaction.Commit());
  return absl::Seconds(rows[0].Double(0));
}

absl::Status Release(Database& database, Attempt attempt) {
  ASSIGN_OR_RETURN(Fenced fenced, Fence(database, attempt));
  RETURN_IF_ERROR(fenced.transaction.Run(
      "UPDATE operations SET state = 'QUEUED', stage = '', progress = 0 WHERE id = $1",
      attempt.operation_id));
  RETURN_IF_ERROR(fenced.transaction.Announce());
  return fenced.transaction.Commit();
}

absl::StatusOr<Assignment> ReadAssignment(Database& database, Attempt attempt) {
  ASSIGN_OR_RETURN(Fenced fenced, Fence(database, attempt));
  ASSIGN_OR_RETURN(const Rows rows,
                   fenced.transaction.Query("SELECT request FROM operations WHERE id = $1",
                                            attempt.operation_id));
  Assignment assignment{.data = fenced.data};
  RETURN_IF_ERROR(rows[0].Json(0, assignment.request));
  return assignment;
}

absl::Status Report(Database& database, Attempt attempt, const ProgressReport& report) {
  ASSIGN_OR_RETURN(Fenced fenced, Fence(database, attempt));
  RETURN_IF_ERROR(fenced.transaction.Run(R"(
      UPDATE operations SET stage = $2, progress = $3, peak_memory_bytes = $4, progress_time = now()
      WHERE id = $1)",
                                         attempt.operation_id, report.stage, report.fraction,
                                         report.peak_memory_bytes));
  return fenced.transaction.Commit();
}

absl::Status PublishModel(Database& database, Attempt attempt, const v1::Model& description,
                          absl::string_view artifact) {
  ASSIGN_OR_RETURN(Fenced fenced, Fence(database, attempt));
  v1::Operation result;
  ASSIGN_OR_RETURN(*result.mutable_model(),
                   AddModel(fenced.transaction, description, fenced.data, artifact));
  RETURN_IF_ERROR(End(fenced.transaction, attempt.operation_id, result));
  return fenced.transaction.Commit();
}

absl::Status PublishEvaluation(Database& database, Attempt attempt, v1::Evaluation evaluation,
                               absl::Span<const v1::HeldOutReview> held_out) {
  ASSIGN_OR_RETURN(Fenced fenced, Fence(database, attempt));
  evaluation.set_revision(fenced.data.revision);
  v1::Operation result;
  ASSIGN_OR_RETURN(*result.mutable_evaluation(), AddEvaluation(fenced.transaction, evaluation));
  RETURN_IF_ERROR(AddHeldOutReviews(fenced.transaction, result.evaluation().id(),
                                    fenced.data.dataset_id, held_out));
  RETURN_IF_ERROR(End(fenced.transaction, attempt.operation_id, result));
  return fenced.transaction.Commit();
}

absl::Status Fail(Database& database, Attempt attempt, const absl::Status& error) {
  ASSIGN_OR_RETURN(Fenced fenced, Fence(database, attempt));
  RETURN_IF_ERROR(End(fenced.transaction, attempt.operation_id, ErrorResult(error)));
  return fenced.transaction.Commit();
}

}  // namespace maitre::storage
