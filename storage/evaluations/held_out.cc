#include "storage/evaluations/held_out.h"

#include <algorithm>
#include <string>

#include "base/status.h"
#include "storage/evaluations/evaluations.h"

namespace maitre::storage {
namespace {

using Batch = v1::ExportEvaluationResponse;

// A user may be erased while an evaluation runs, or while it is being stored.
constexpr char kNotErased[] = R"(NOT EXISTS (
    SELECT FROM erased_users AS erased WHERE erased.dataset_id = held.dataset_id
    AND user_sha256 = encode(sha256(convert_to(held.user_id, 'UTF8')), 'hex')))";

// Where the rows of one task are kept. The expressions are SQL.
struct Table {
  const char* task;
  const char* name;
  const char* field;    // Of a Batch, as JSON names it.
  const char* columns;  // The table's last columns, from the JSON `value` of one row.
  const char* value;    // The reverse.
  const char* allowed;  // Whether the row `held` may be stored and exported.
  // A batch of this size stays under gRPC's 4 MB, even with the most candidates and longest names.
  int batch_size;
};

constexpr Table kReviews = {
    .task = "taste",
    .name = "held_out_reviews",
    .field = "reviews",
    .columns = "coalesce(value ->> 'userId', '') AS user_id, value - 'userId'",
    .value = "review || jsonb_build_object('userId', user_id)",
    .allowed = kNotErased,
    .batch_size = 200};

constexpr Table kRestaurants = {.task = "hours",
                                .name = "held_out_restaurants",
                                .field = "restaurants",
                                .columns = "value",
                                .value = "restaurant",
                                .allowed = "true",
                                .batch_size = 20};

// `field` gives the place of these rows in a batch.
absl::Status Add(Transaction& transaction, const v1::Evaluation& evaluation, const Table& table,
                 const auto& rows, auto field) {
  const std::string insert = absl::StrCat(
      "INSERT INTO ", table.name,
      " SELECT * FROM (SELECT $1::integer, $2::integer + ordinality, datasets.id AS dataset_id, ",
      table.columns, " FROM datasets, jsonb_array_elements($4::jsonb -> '", table.field,
      "') WITH ORDINALITY WHERE datasets.id = $3) AS held WHERE ", table.allowed);
  const int64_t tested =
      evaluation.test_dataset_id() != 0 ? evaluation.test_dataset_id() : evaluation.dataset_id();
  for (int first = 0; first < rows.size(); first += table.batch_size) {
    Batch batch;
    field(batch)->Assign(rows.begin() + first,
                         rows.begin() + std::min(first + table.batch_size, rows.size()));
    RETURN_IF_ERROR(transaction.Run(insert, evaluation.id(), first, tested, batch));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status AddHeldOut(Transaction& transaction, const v1::Evaluation& evaluation,
                        const Batch& kept) {
  RETURN_IF_ERROR(Add(transaction, evaluation, kReviews, kept.reviews(),
                      [](Batch& batch) { return batch.mutable_reviews(); }));
  return Add(transaction, evaluation, kRestaurants, kept.restaurants(),
             [](Batch& batch) { return batch.mutable_restaurants(); });
}

absl::Status ExportHeldOut(Database& database, int32_t evaluation_id,
                           absl::FunctionRef<bool(const Batch&)> send) {
  ASSIGN_OR_RETURN(const v1::Evaluation evaluation, GetEvaluation(database, evaluation_id));
  const bool of_hours = evaluation.task() == v1::HOURS;
  const Table& table = of_hours ? kRestaurants : kReviews;
  const std::string select = absl::StrCat("SELECT ordinal, ", table.value, " FROM ", table.name,
                                          " AS held WHERE evaluation_id = $1 AND ordinal > $2 AND ",
                                          table.allowed, " ORDER BY ordinal LIMIT $3");
  for (int32_t last = 0;;) {
    ASSIGN_OR_RETURN(const Rows rows, database.Read(select, evaluation_id, last, table.batch_size));
    if (rows.empty()) break;
    Batch batch;
    for (const Row& row : rows) {
      last = row.Int32(0);
      RETURN_IF_ERROR(of_hours ? row.Json(1, *batch.add_restaurants())
                               : row.Json(1, *batch.add_reviews()));
    }
    if (!send(batch)) return absl::CancelledError("the export was cancelled");
  }
  // The first row is read again, to notice a deletion that cut the export short.
  ASSIGN_OR_RETURN(const Rows first, database.Read(select, evaluation_id, 0, 1));
  if (!first.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(GetEvaluation(database, evaluation_id).status());
  return absl::FailedPreconditionError(
      absl::StrCat("evaluation ", evaluation_id,
                   " kept no predictions, or they went with its dataset; evaluate ", table.task,
                   " again, with --keep-predictions or the protocol's keep_predictions"));
}

}  // namespace maitre::storage
