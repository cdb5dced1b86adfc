#include "storage/evaluations/held_out_reviews.h"

#include "base/status.h"
#include "storage/evaluations/evaluations.h"

namespace maitre::storage {
namespace {

// A batch of this size stays under gRPC's 4 MB, even with the most candidates and longest names.
constexpr size_t kBatchReviews = 200;

// A user may be erased while an evaluation runs, or while it is being stored.
constexpr char kNotErased[] = R"(NOT EXISTS (
    SELECT FROM erased_users AS erased WHERE erased.dataset_id = held.dataset_id
    AND user_sha256 = encode(sha256(convert_to(held.user_id, 'UTF8')), 'hex')))";

}  // namespace

absl::Status AddHeldOutReviews(Transaction& transaction, int32_t evaluation_id, int64_t dataset_id,
                               absl::Span<const v1::HeldOutReview> reviews) {
  const std::string insert = absl::StrCat(R"(
      INSERT INTO held_out_reviews SELECT * FROM (
        SELECT $1::integer, $2::integer + ordinality, datasets.id AS dataset_id,
               coalesce(value ->> 'userId', '') AS user_id, value - 'userId'
        FROM datasets, jsonb_array_elements($4::jsonb -> 'reviews') WITH ORDINALITY
        WHERE datasets.id = $3) AS held WHERE )",
                                          kNotErased);
  for (size_t first = 0; first < reviews.size(); first += kBatchReviews) {
    const absl::Span<const v1::HeldOutReview> some = reviews.subspan(first, kBatchReviews);
    v1::ExportEvaluationResponse batch;
    batch.mutable_reviews()->Assign(some.begin(), some.end());
    RETURN_IF_ERROR(transaction.Run(insert, evaluation_id, first, dataset_id, batch));
  }
  return absl::OkStatus();
}

absl::Status ExportHeldOutReviews(
    Database& database, int32_t evaluation_id,
    absl::FunctionRef<bool(const v1::ExportEvaluationResponse&)> send) {
  const std::string select = absl::StrCat(
      "SELECT ordinal, user_id, review FROM held_out_reviews AS held"
      " WHERE evaluation_id = $1 AND ordinal > $2 AND ",
      kNotErased, " ORDER BY ordinal LIMIT $3");
  int32_t last = 0;
  for (bool more = true; more;) {
    ASSIGN_OR_RETURN(const Rows rows, database.Read(select, evaluation_id, last, kBatchReviews));
    v1::ExportEvaluationResponse batch;
    for (const Row& row : rows) {
      last = row.Int32(0);
      v1::HeldOutReview& review = *batch.add_reviews();
      RETURN_IF_ERROR(row.Json(2, review));
      review.set_user_id(row.Text(1));
    }
    more = !rows.empty();
    if (more && !send(batch)) return absl::CancelledError("the export was cancelled");
  }
  // This also notices a deletion that cut the export short.
  RETURN_IF_ERROR(GetEvaluation(database, evaluation_id).status());
  if (last > 0) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "evaluation ", evaluation_id,
      " kept no predictions, or they went with its dataset; evaluate taste again, with "
      "--keep-predictions or the protocol's keep_predictions"));
}

}  // namespace maitre::storage
