#include "storage/evaluations/held_out_restaurants.h"

#include "base/status.h"

namespace maitre::storage {
namespace {

// A prediction takes about 1.2 KB, so a batch of this size stays under gRPC's 4 MB with the most
// candidates.
constexpr size_t kBatchRestaurants = 20;

}  // namespace

absl::Status AddHeldOutRestaurants(Transaction& transaction, const v1::Evaluation& evaluation,
                                   absl::Span<const v1::HeldOutRestaurant> restaurants) {
  constexpr char kInsert[] = R"(
      INSERT INTO held_out_restaurants
      SELECT $1::integer, $2::integer + ordinality, datasets.id, value
      FROM datasets, jsonb_array_elements($4::jsonb -> 'restaurants') WITH ORDINALITY
      WHERE datasets.id = $3)";
  const int64_t tested =
      evaluation.test_dataset_id() != 0 ? evaluation.test_dataset_id() : evaluation.dataset_id();
  for (size_t first = 0; first < restaurants.size(); first += kBatchRestaurants) {
    const absl::Span<const v1::HeldOutRestaurant> some =
        restaurants.subspan(first, kBatchRestaurants);
    v1::ExportEvaluationResponse batch;
    batch.mutable_restaurants()->Assign(some.begin(), some.end());
    RETURN_IF_ERROR(transaction.Run(kInsert, evaluation.id(), first, tested, batch));
  }
  return absl::OkStatus();
}

absl::Status ExportHeldOutRestaurants(
    Database& database, int32_t evaluation_id,
    absl::FunctionRef<bool(const v1::ExportEvaluationResponse&)> send) {
  // The last row of each batch is read again with the next, to notice a deletion meanwhile.
  constexpr char kSelect[] =
      "SELECT ordinal, restaurant FROM held_out_restaurants"
      " WHERE evaluation_id = $1 AND ordinal >= $2 ORDER BY ordinal LIMIT $3";
  for (int32_t last = 0;;) {
    ASSIGN_OR_RETURN(const Rows rows,
                     database.Read(kSelect, evaluation_id, last, kBatchRestaurants));
    if (rows.empty()) {
      return absl::FailedPreconditionError(absl::StrCat(
          "evaluation ", evaluation_id,
          " kept no predictions, or they went with its dataset; evaluate hours again, with "
          "--keep-predictions or the protocol's keep_predictions"));
    }
    v1::ExportEvaluationResponse batch;
    for (const Row& row : rows) {
      if (row.Int32(0) == last) continue;
      last = row.Int32(0);
      RETURN_IF_ERROR(row.Json(1, *batch.add_restaurants()));
    }
    if (batch.restaurants().empty()) return absl::OkStatus();
    if (!send(batch)) return absl::CancelledError("the export was cancelled");
  }
}

}  // namespace maitre::storage
