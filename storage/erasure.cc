#include "storage/erasure.h"

#include "absl/strings/match.h"
#include "absl/strings/substitute.h"
#include "engine/records/sha256.h"
#include "engine/records/status.h"
#include "storage/names.h"
#include "storage/record_tables.h"
#include "storage/revisions.h"

namespace maitre::storage {
namespace {

std::string DigestOf(absl::string_view user_id) { return Sha256::Hex(Sha256::Of(user_id)); }

// Gives how many reviews were the user's, and how many of those the newest revision held.
//
// A review goes with all its earlier versions, which would otherwise show again, and with later
// ones that name no author. A later one stays if another user has taken over its id.
absl::StatusOr<Rows> DeleteReviews(Transaction& transaction, int64_t dataset_id,
                                   const std::string& user_id) {
  return transaction.Query(absl::Substitute(R"(
      WITH theirs AS (
        SELECT key, max(batch) FILTER (WHERE user_id IN ($$1, '')) AS last, max(batch) AS newest
        FROM $0 WHERE key IN (SELECT key FROM $0 WHERE user_id = $$1) GROUP BY key),
      erased AS (
        DELETE FROM $0 AS stored USING theirs WHERE stored.key = theirs.key AND batch <= last)
      SELECT count(*), count(*) FILTER (WHERE last = newest) FROM theirs)",
                                            kReviewTable.NameIn(dataset_id)),
                           user_id);
}

// The models of any revision since the first that held a review which DeleteReviews would take.
absl::StatusOr<Rows> ModelsTrainedOn(Transaction& transaction, int64_t dataset_id,
                                     const std::string& user_id) {
  return transaction.Query(absl::Substitute(R"(
      SELECT name || '@' || version FROM models
      WHERE dataset_id = $$1 AND revision >= (
        SELECT min(revision) FROM revisions JOIN $0 USING (batch)
        WHERE key IN (SELECT key FROM $0 WHERE user_id = $$2))
      ORDER BY name, version)",
                                            kReviewTable.NameIn(dataset_id)),
                           dataset_id, user_id);
}

}  // namespace

absl::StatusOr<v1::EraseUserResponse> EraseUser(Database& database,
                                                const v1::EraseUserRequest& request,
                                                absl::FunctionRef<bool()> cancelled) {
  RETURN_IF_ERROR(CheckName("dataset", request.dataset()));
  if (request.user_id().empty() || absl::StrContains(request.user_id(), '\0')) {
    return absl::InvalidArgumentError("give the user_id to erase, as it is in the reviews");
  }
  ASSIGN_OR_RETURN(Transaction transaction, AwaitTurn(database, request.dataset(), cancelled));
  ASSIGN_OR_RETURN(const Rows found, transaction.Query(R"(
      SELECT id, revision, business_count, review_count, restaurant_count, restaurants_with_hours
      FROM datasets WHERE name = $1)",
                                                       request.dataset()));
  if (found.empty()) return NoSuchDataset(request.dataset());
  const Row& dataset = found[0];
  const int64_t id = dataset.Int64(0);
  RETURN_IF_ERROR(transaction.Run("INSERT INTO erased_users VALUES ($1, $2) ON CONFLICT DO NOTHING",
                                  id, DigestOf(request.user_id())));
  RETURN_IF_ERROR(
      transaction.Run("DELETE FROM held_out_reviews WHERE dataset_id = $1 AND user_id = $2", id,
                      request.user_id()));
  ASSIGN_OR_RETURN(const Rows models, ModelsTrainedOn(transaction, id, request.user_id()));
  ASSIGN_OR_RETURN(const Rows deleted, DeleteReviews(transaction, id, request.user_id()));

  v1::EraseUserResponse response;
  response.set_dataset(request.dataset());
  response.set_revision(dataset.Int32(1));
  response.set_reviews_erased(deleted[0].Int32(0));
  for (const Row& model : models) response.add_models_to_retrain(std::string(model.Text(0)));
  if (response.reviews_erased() == 0) {
    RETURN_IF_ERROR(transaction.Commit());
    return response;
  }
  v1::ImportSummary totals;
  totals.set_business_count(dataset.Int32(2));
  totals.set_review_count(dataset.Int32(3) - deleted[0].Int32(1));
  totals.set_restaurant_count(dataset.Int32(4));
  totals.set_restaurants_with_hours(dataset.Int32(5));
  ASSIGN_OR_RETURN(const int64_t batch, NewBatch(transaction));
  ASSIGN_OR_RETURN(const int32_t revision, Publish(transaction, id, batch, totals));
  response.set_revision(revision);
  return response;
}

absl::StatusOr<Tombstones> Tombstones::Load(Transaction& transaction, int64_t dataset_id) {
  ASSIGN_OR_RETURN(
      const Rows rows,
      transaction.Query("SELECT user_sha256 FROM erased_users WHERE dataset_id = $1", dataset_id));
  Tombstones tombstones;
  for (const Row& row : rows) tombstones.digests_.insert(row.Text(0));
  return tombstones;
}

bool Tombstones::Contains(absl::string_view user_id) const {
  return !digests_.empty() && digests_.contains(DigestOf(user_id));
}

}  // namespace maitre::storage
