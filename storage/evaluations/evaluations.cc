#include "storage/evaluations/evaluations.h"

#include "absl/strings/ascii.h"
#include "api/measurements.h"
#include "base/status.h"

namespace maitre::storage {
namespace {

constexpr char kColumns[] =
    "id, description, task, dataset, revision, create_time, dataset_id, test_dataset_id";

absl::StatusOr<v1::Evaluation> ToEvaluation(const Row& row) {
  v1::Evaluation evaluation;
  evaluation.set_id(row.Int32(0));
  RETURN_IF_ERROR(row.Json(1, evaluation));
  if (v1::Task task; v1::Task_Parse(absl::AsciiStrToUpper(row.Text(2)), &task)) {
    evaluation.set_task(task);
  }
  evaluation.set_dataset(row.Text(3));
  evaluation.set_revision(row.Int32(4));
  *evaluation.mutable_create_time() = row.Time(5);
  evaluation.set_dataset_id(row.Int64(6));
  evaluation.set_test_dataset_id(row.Int64(7));
  return evaluation;
}

absl::Status NoEvaluation(int32_t id) {
  return absl::NotFoundError(
      absl::StrCat("there is no evaluation ", id, "; list the evaluations that there are"));
}

}  // namespace

absl::StatusOr<v1::Evaluation> AddEvaluation(Transaction& transaction,
                                             const v1::Evaluation& evaluation) {
  v1::Evaluation description = evaluation;
  description.clear_task();
  description.clear_dataset();
  description.clear_revision();
  description.clear_dataset_id();
  description.clear_test_dataset_id();
  description.clear_measurements();
  const std::string insert = absl::StrCat(R"(
      INSERT INTO evaluations (task, dataset, revision, description, dataset_id, test_dataset_id)
      VALUES (lower($1), $2, $3, $4, nullif($5::bigint, 0), nullif($6::bigint, 0))
      RETURNING )",
                                          kColumns);
  ASSIGN_OR_RETURN(const Rows added,
                   transaction.Query(insert, v1::Task_Name(evaluation.task()), evaluation.dataset(),
                                     evaluation.revision(), description, evaluation.dataset_id(),
                                     evaluation.test_dataset_id()));

  // Protobuf's JSON leaves out a field that is zero or empty, unless it is optional.
  RETURN_IF_ERROR(transaction.Run(R"(
      INSERT INTO measurements
      SELECT $1, ordinality, coalesce(candidate, ''), coalesce(fold, 0), coalesce(slice, ''), x,
             coalesce(metric, ''), coalesce(value, 0), low, high, coalesce(n, 0)
      FROM ROWS FROM (jsonb_to_recordset($2::jsonb -> 'measurements') AS (
        candidate text, fold integer, slice text, x float8, metric text, value float8, low float8,
        high float8, n integer)) WITH ORDINALITY)",
                                  added[0].Int32(0), evaluation));
  return ToEvaluation(added[0]);
}

absl::StatusOr<v1::Evaluation> GetEvaluation(Database& database, int32_t id) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kRead));
  const std::string sql = absl::StrCat("SELECT ", kColumns, " FROM evaluations WHERE id = $1");
  ASSIGN_OR_RETURN(const Rows rows, transaction.Query(sql, id));
  if (rows.empty()) return NoEvaluation(id);
  ASSIGN_OR_RETURN(v1::Evaluation evaluation, ToEvaluation(rows[0]));
  RETURN_IF_ERROR(ReadMeasurements(transaction, evaluation));
  return evaluation;
}

absl::Status ReadMeasurements(Transaction& transaction, v1::Evaluation& evaluation) {
  ASSIGN_OR_RETURN(const Rows rows, transaction.Query(R"(
      SELECT candidate, fold, slice, x, metric, value, low, high, n
      FROM measurements WHERE evaluation_id = $1 ORDER BY ordinal)",
                                                      evaluation.id()));
  for (const Row& row : rows) {
    v1::Measurement& measurement = *evaluation.add_measurements();
    measurement.set_candidate(row.Text(0));
    measurement.set_fold(row.Int32(1));
    measurement.set_slice(row.Text(2));
    if (!row.IsNull(3)) measurement.set_x(row.Double(3));
    measurement.set_metric(row.Text(4));
    measurement.set_value(row.Double(5));
    if (!row.IsNull(6)) measurement.set_low(row.Double(6));
    if (!row.IsNull(7)) measurement.set_high(row.Double(7));
    measurement.set_n(row.Int32(8));
    DescribeMeasurement(measurement);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<int32_t>> FindComparison(Database& database, const std::string& one,
                                                      const std::string& other) {
  v1::Evaluation pattern;
  pattern.add_candidates()->set_name(one);
  pattern.add_candidates()->set_name(other);
  ASSIGN_OR_RETURN(
      const Rows rows,
      database.Read("SELECT max(id) FROM evaluations WHERE description @> $1::jsonb", pattern));
  return rows[0].IsNull(0) ? std::nullopt : std::optional(rows[0].Int32(0));
}

absl::StatusOr<v1::ListEvaluationsResponse> ListEvaluations(
    Database& database, const v1::ListEvaluationsRequest& request) {
  ASSIGN_OR_RETURN(const Page page,
                   Page::Parse("evaluations", request.page_size(), request.page_token()));
  return ListNewestFirst(database, absl::StrCat("SELECT ", kColumns, " FROM evaluations"), page,
                         ToEvaluation, &v1::ListEvaluationsResponse::mutable_evaluations);
}

absl::Status DeleteEvaluation(Database& database, int32_t id) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  ASSIGN_OR_RETURN(const Rows deleted,
                   transaction.Query("DELETE FROM evaluations WHERE id = $1 RETURNING id", id));
  return deleted.empty() ? NoEvaluation(id) : transaction.Commit();
}

}  // namespace maitre::storage
