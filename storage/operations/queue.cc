#include "storage/operations/queue.h"

#include <utility>

#include "base/status.h"
#include "storage/evaluations/evaluations.h"
#include "storage/evaluations/held_out.h"
#include "storage/models/aliases.h"
#include "storage/models/models.h"
#include "storage/operations/operations.h"

namespace maitre::storage {
namespace {

// How often erasures may make one training start again.
constexpr int kMostRestarts = 2;

// A transaction that has locked the row of an attempt's operation, and found the attempt current.
struct Fenced {
  Transaction transaction;
  DatasetRevision data;
};

absl::Status Superseded(Attempt attempt) {
  return absl::AbortedError(absl::StrCat("operation ", attempt.operation_id,
                                         " has ended, or has passed to another attempt"));
}

enum class Lock {
  kToChange,
  // Blocks anything that would end the attempt, but not its reports or the renewal of its lease.
  kToKeepCurrent,
};

absl::StatusOr<Fenced> Fence(Database& database, Attempt attempt, Lock lock = Lock::kToChange) {
  const std::string sql = absl::StrCat(R"(
      SELECT dataset_id, revision FROM operations
      WHERE id = $1 AND attempt = $2 AND state = 'RUNNING' FOR )",
                                       lock == Lock::kToChange ? "UPDATE" : "KEY SHARE");
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  ASSIGN_OR_RETURN(const Rows rows, transaction.Query(sql, attempt.operation_id, attempt.number));
  if (rows.empty()) return Superseded(attempt);
  return Fenced{std::move(transaction), {rows[0].Int64(0), rows[0].Int32(1)}};
}

// Updates the row of a current attempt, and returns the stamp of its last progress. The values in
// `assignments` start at $3. This runs several times a second, so a process that is paused may well
// be in it. It then loses the row's lock after a second, and blocks no cancellation or new attempt.
template <typename... Values>
absl::StatusOr<std::string> UpdateAttempt(Database& database, Attempt attempt,
                                          absl::string_view assignments, const Values&... values) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kBriefWrite));
  ASSIGN_OR_RETURN(const Rows rows,
                   transaction.Query(absl::StrCat("UPDATE operations SET ", assignments, R"(
      WHERE id = $1 AND attempt = $2 AND state = 'RUNNING'
      RETURNING extract(epoch FROM progress_time))"),
                                     attempt.operation_id, attempt.number, values...));
  if (rows.empty()) return Superseded(attempt);
  RETURN_IF_ERROR(transaction.Commit());
  return rows[0].Text(0);
}

// Records a result, which is an Operation with nothing else set.
absl::Status End(Transaction& transaction, int32_t operation_id, const v1::Operation& result) {
  const char* outcome =
      result.has_error() ? "state = 'FAILED'" : "state = 'SUCCEEDED', stage = '', progress = 1";
  RETURN_IF_ERROR(transaction.Run(absl::StrCat("UPDATE operations SET ", outcome,
                                               ", result = $2, end_time = now() WHERE id = $1"),
                                  operation_id, result));
  RETURN_IF_ERROR(DropStaged(transaction, operation_id));
  return transaction.Announce();
}

absl::Status EndAndCommit(Transaction& transaction, Attempt attempt, const v1::Operation& result) {
  RETURN_IF_ERROR(End(transaction, attempt.operation_id, result));
  return transaction.Commit();
}

v1::Operation ErrorResult(const absl::Status& error) {
  v1::Operation result;
  result.mutable_error()->set_code(error.raw_code());
  result.mutable_error()->set_message(std::string(error.message()));
  return result;
}

// Puts an operation back in the queue, or fails it if this was its last lapse.
absl::Status Requeue(Transaction& transaction, int32_t operation_id, bool lapsed) {
  ASSIGN_OR_RETURN(const Rows lapses, transaction.Query(R"(
      UPDATE operations
      SET state = 'QUEUED', stage = '', progress = 0, lapsed_attempts = lapsed_attempts + $2
      WHERE id = $1 RETURNING lapsed_attempts)",
                                                        operation_id, lapsed ? 1 : 0));
  RETURN_IF_ERROR(DropStaged(transaction, operation_id));
  if (lapses[0].Int32(0) < kMostLapses) return transaction.Announce();
  return End(transaction, operation_id,
             ErrorResult(absl::AbortedError(absl::StrCat(
                 "the operation was cut off ", kMostLapses,
                 " times: its process was killed, perhaps for want of memory, or lost the "
                 "database. See the server's log, then ask again"))));
}

absl::Status RequeueLapsed(Transaction& transaction) {
  ASSIGN_OR_RETURN(const Rows lapsed, transaction.Query(R"(
      SELECT id FROM operations WHERE end_time IS NULL AND state = 'RUNNING'
      AND lease_end = '-infinity' FOR UPDATE SKIP LOCKED)"));
  for (const Row& row : lapsed) RETURN_IF_ERROR(Requeue(transaction, row.Int32(0), true));
  return absl::OkStatus();
}

absl::Status NoteMissingPlugins(Transaction& transaction, const std::vector<std::string>& plugins) {
  return transaction.Run(R"(
      UPDATE operations SET stage = 'waiting for a worker that has the plugin ' || (
        SELECT string_agg(name, ', ') FROM unnest(plugins) AS name WHERE name <> ALL ($1))
      WHERE id IN (
        SELECT id FROM operations
        WHERE end_time IS NULL AND state = 'QUEUED' AND stage = '' AND NOT plugins <@ $1
        FOR UPDATE SKIP LOCKED))",
                         plugins);
}

absl::Status Stage(Database& database, Attempt attempt, absl::string_view artifact) {
  const auto begin = [&]() -> absl::StatusOr<Transaction> {
    ASSIGN_OR_RETURN(Fenced shared, Fence(database, attempt, Lock::kToKeepCurrent));
    // The commit that publishes them makes the chunks durable.
    RETURN_IF_ERROR(shared.transaction.Run("SET LOCAL synchronous_commit = off"));
    return std::move(shared.transaction);
  };
  return StageArtifact(database, attempt.operation_id, artifact, begin);
}

// What becomes of a retrained version, when `live` is the version that its name stands for.
v1::Retraining Decide(const Retrained& retrained, const v1::Model& model, int32_t live) {
  const std::string name = ModelName{model.name(), model.version()}.ToString();
  const std::string other = ModelName{model.name(), live}.ToString();
  v1::Retraining decision;
  if (!retrained.passed) {
    decision.set_outcome(v1::Retraining::HELD_BACK);
    decision.set_summary(
        absl::StrCat("Held back ", name, ", and ", other, " stays live: ", retrained.reason, "."));
  } else if (live != 0 && live != retrained.live_version) {
    decision.set_outcome(v1::Retraining::OVERTAKEN);
    decision.set_summary(absl::StrCat("Stored ", name, " and did not promote it: ", other,
                                      " became live meanwhile."));
  } else {
    decision.set_outcome(v1::Retraining::PROMOTED);
    decision.set_summary(absl::StrCat("Promoted ", name, live == 0 ? "" : " in place of " + other,
                                      ": ", retrained.reason, "."));
  }
  return decision;
}

}  // namespace

absl::StatusOr<std::optional<Attempt>> Claim(Database& database, const Claimant& claimant) {
  const std::vector plugins(claimant.plugins.begin(), claimant.plugins.end());
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  RETURN_IF_ERROR(RequeueLapsed(transaction));
  ASSIGN_OR_RETURN(const Rows started,
                   transaction.Query(R"(
      UPDATE operations
      SET state = 'RUNNING', attempt = attempt + 1, worker = $2, stage = '', start_time = now(),
          progress_time = now(), lease_end = now() + $3 * interval '1s'
      WHERE id = (
        SELECT id FROM operations WHERE end_time IS NULL AND state = 'QUEUED' AND plugins <@ $1
        ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
      RETURNING id, attempt)",
                                     plugins, claimant.name, absl::ToDoubleSeconds(kLease)));
  RETURN_IF_ERROR(NoteMissingPlugins(transaction, plugins));
  RETURN_IF_ERROR(transaction.Commit());
  if (started.empty()) return std::nullopt;
  return Attempt{started[0].Int32(0), started[0].Int32(1)};
}

absl::Status ExpireLeases(Database& database) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  RETURN_IF_ERROR(
      transaction.Run("UPDATE operations SET lease_end = '-infinity' WHERE end_time IS NULL"));
  return transaction.Commit();
}

absl::StatusOr<std::string> Renew(Database& database, Attempt attempt) {
  return UpdateAttempt(database, attempt, "lease_end = clock_timestamp() + $3 * interval '1s'",
                       absl::ToDoubleSeconds(kLease));
}

absl::Status GiveUp(Database& database, Attempt attempt, bool lapsed) {
  ASSIGN_OR_RETURN(Fenced fenced, Fence(database, attempt));
  RETURN_IF_ERROR(Requeue(fenced.transaction, attempt.operation_id, lapsed));
  return fenced.transaction.Commit();
}

absl::StatusOr<AffectedTrainings> RestartTrainings(Transaction& transaction, DatasetRevision from) {
  RETURN_IF_ERROR(HoldBackNewOperations(transaction));
  ASSIGN_OR_RETURN(const Rows unfinished, transaction.Query(R"(
      SELECT id, state = 'RUNNING' AND request -> 'train' IS NOT NULL AND revision >= $2, restarts
      FROM operations WHERE end_time IS NULL AND dataset_id = $1 ORDER BY id FOR UPDATE)",
                                                            from.dataset_id, from.revision));
  AffectedTrainings trainings;
  for (const Row& row : unfinished) {
    if (!row.Bool(1)) continue;
    const int32_t id = row.Int32(0);
    if (row.Int32(2) >= kMostRestarts) {
      trainings.left_running.push_back(id);
      continue;
    }
    RETURN_IF_ERROR(
        transaction.Run("UPDATE operations SET restarts = restarts + 1 WHERE id = $1", id));
    RETURN_IF_ERROR(Requeue(transaction, id, /*lapsed=*/false));
    trainings.restarted.push_back(id);
  }
  return trainings;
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
  return UpdateAttempt(database, attempt,
                       "stage = $3, progress = $4, peak_memory_bytes = $5, progress_time = now()",
                       report.stage, report.fraction, report.peak_memory_bytes)
      .status();
}

absl::Status PublishModel(Database& database, Attempt attempt, v1::Model description,
                          absl::string_view artifact) {
  RETURN_IF_ERROR(Stage(database, attempt, artifact));
  description.set_size_bytes(static_cast<int64_t>(artifact.size()));
  ASSIGN_OR_RETURN(Fenced fenced, Fence(database, attempt));
  v1::Operation result;
  ASSIGN_OR_RETURN(*result.mutable_model(), AddModel(fenced.transaction, std::move(description),
                                                     fenced.data, attempt.operation_id));
  return EndAndCommit(fenced.transaction, attempt, result);
}

absl::Status PublishEvaluation(Database& database, Attempt attempt, v1::Evaluation evaluation,
                               const v1::ExportEvaluationResponse& kept) {
  ASSIGN_OR_RETURN(Fenced fenced, Fence(database, attempt));
  evaluation.set_dataset_id(fenced.data.dataset_id);
  evaluation.set_revision(fenced.data.revision);
  v1::Operation result;
  ASSIGN_OR_RETURN(*result.mutable_evaluation(), AddEvaluation(fenced.transaction, evaluation));
  RETURN_IF_ERROR(AddHeldOut(fenced.transaction, result.evaluation(), kept));
  return EndAndCommit(fenced.transaction, attempt, result);
}

absl::Status PublishRetrained(Database& database, Attempt attempt, const Retrained& retrained) {
  RETURN_IF_ERROR(Stage(database, attempt, retrained.artifact));
  ASSIGN_OR_RETURN(Fenced fenced, Fence(database, attempt));
  Transaction& transaction = fenced.transaction;
  // Deleting a dataset locks it before its models' names, so this keeps to the same order.
  RETURN_IF_ERROR(transaction.Run("SELECT 1 FROM datasets WHERE id = $1 FOR KEY SHARE",
                                  fenced.data.dataset_id));
  const std::string& name = retrained.description.name();
  ASSIGN_OR_RETURN(const int32_t live, HoldLiveVersion(transaction, name));
  v1::Operation result;
  v1::Model& model = *result.mutable_model();
  ASSIGN_OR_RETURN(model,
                   AddModel(transaction, retrained.description, fenced.data, attempt.operation_id));
  v1::Retraining& decision = *result.mutable_retraining() = Decide(retrained, model, live);
  if (decision.outcome() == v1::Retraining::PROMOTED) {
    RETURN_IF_ERROR(PointAlias(transaction, {name, kLiveAlias}, model.version()));
    model.add_aliases(kLiveAlias);
  }
  if (std::optional<v1::Evaluation> evaluation = retrained.evaluation) {
    evaluation->set_dataset_id(fenced.data.dataset_id);
    evaluation->set_revision(fenced.data.revision);
    ASSIGN_OR_RETURN(const v1::Evaluation stored, AddEvaluation(transaction, *evaluation));
    decision.set_evaluation_id(stored.id());
  }
  return EndAndCommit(transaction, attempt, result);
}

absl::Status PublishUpToDate(Database& database, Attempt attempt, const v1::Model& live) {
  ASSIGN_OR_RETURN(Fenced fenced, Fence(database, attempt));
  v1::Operation result;
  *result.mutable_model() = live;
  result.mutable_retraining()->set_outcome(v1::Retraining::UP_TO_DATE);
  result.mutable_retraining()->set_summary(
      absl::StrCat("Trained nothing: ", live.name(), "@", live.version(),
                   " is live, and has the same data, recipe, seed and plugins."));
  return EndAndCommit(fenced.transaction, attempt, result);
}

absl::Status Fail(Database& database, Attempt attempt, const absl::Status& error) {
  ASSIGN_OR_RETURN(Fenced fenced, Fence(database, attempt));
  return EndAndCommit(fenced.transaction, attempt, ErrorResult(error));
}

}  // namespace maitre::storage
