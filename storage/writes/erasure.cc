#include "storage/writes/erasure.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/substitute.h"
#include "base/status.h"
#include "engine/records/sha256.h"
#include "storage/datasets/datasets.h"
#include "storage/datasets/record_tables.h"
#include "storage/operations/queue.h"
#include "storage/writes/tombstones.h"
#include "storage/writes/turns.h"

namespace maitre::storage {
namespace {

// The keys of a user's records in any revision up to `at`.
struct KeysOfUser {
  DatasetRevision at;
  std::vector<std::string> reviews;
  std::vector<std::string> events;
};

// `theirs` is a condition on the rows, with the user's id as $1.
absl::Status AddKeys(Transaction& transaction, absl::string_view rows, absl::string_view theirs,
                     const std::string& user_id, std::vector<std::string>& keys) {
  ASSIGN_OR_RETURN(const Rows found, transaction.Query(absl::StrCat("SELECT key FROM ", rows,
                                                                    " AS stored WHERE ", theirs),
                                                       user_id));
  for (const Row& row : found) keys.push_back(row.Text(0));
  return absl::OkStatus();
}

// This reads the whole tables, so it is done before the erasure takes its turn.
absl::StatusOr<KeysOfUser> ScanForKeys(Database& database, const v1::EraseUserRequest& request) {
  ASSIGN_OR_RETURN(const StoredDataset dataset, GetDataset(database, request.dataset()));
  KeysOfUser keys{.at = dataset.newest()};
  ASSIGN_OR_RETURN(Transaction transaction, BeginLoad(database, keys.at));
  const std::string reviews = kReviewTable.NameIn(dataset.id);
  // A copy of their review that names no user is theirs too. The array has the planner expect few
  // texts, and so hash them. It has no statistics to tell it that a user has few reviews.
  const std::string theirs_or_copy = absl::Substitute(R"(
      user_id = $$1 OR user_id = '' AND business_id || ' ' || text IN (
        SELECT unnest(ARRAY(
          SELECT business_id || ' ' || text FROM $0
          WHERE user_id = $$1 AND octet_length(text) >= $1))))",
                                                      reviews, kShortestIdentifyingText);
  const std::string& user = request.user_id();
  RETURN_IF_ERROR(AddKeys(transaction, reviews, theirs_or_copy, user, keys.reviews));
  RETURN_IF_ERROR(
      AddKeys(transaction, kEventTable.NameIn(dataset.id), "user_id = $1", user, keys.events));
  return keys;
}

struct Deleted {
  int64_t records = 0;
  int64_t live_records = 0;  // Those that the newest revision held.
  int32_t first_revision = INT32_MAX;
};

// A record goes with all its earlier versions, which would otherwise show again, and with later
// ones that name no user. A later one stays if another user has taken over its id.
absl::StatusOr<Deleted> DeleteRecords(Transaction& transaction, const RecordTable& table,
                                      const StoredDataset& dataset, const std::string& user_id,
                                      int32_t scanned_revision, std::vector<std::string> keys) {
  RETURN_IF_ERROR(AddKeys(transaction, table.RowsWrittenAfter(scanned_revision, dataset.newest()),
                          "user_id = $1", user_id, keys));
  const std::string delete_versions = absl::Substitute(
      R"(
      WITH versions AS (
        SELECT key, batch, user_id,
               (SELECT revision FROM revisions WHERE batch = stored.batch) AS revision
        FROM $0 AS stored WHERE key = ANY ($$2)),
      theirs AS (
        SELECT key, min(revision) AS first, max(revision) AS newest,
               max(revision) FILTER (WHERE user_id IN ($$1, '')) AS last
        FROM versions GROUP BY key HAVING bool_or(user_id IN ($$1, ''))),
      erased AS (
        DELETE FROM $0 AS stored WHERE key = ANY ($$2) AND (key, batch) IN (
          SELECT key, batch FROM versions JOIN theirs USING (key) WHERE revision <= last)
        RETURNING *),
      tombstones AS (
        INSERT INTO erased_reviews SELECT $1, sha256 FROM erased, unnest($2) AS sha256
        WHERE sha256 IS NOT NULL ON CONFLICT DO NOTHING)
      SELECT count(*), count(*) FILTER (WHERE last = newest), min(first) FROM theirs)",
      table.NameIn(dataset.id), dataset.id,
      &table == &kReviewTable ? ReviewTombstonesSql("erased") : "'{}'::text[]");
  ASSIGN_OR_RETURN(const Rows counts, transaction.Query(delete_versions, user_id, keys));
  if (counts[0].Int64(0) == 0) return Deleted();
  return Deleted{counts[0].Int64(0), counts[0].Int64(1), counts[0].Int32(2)};
}

// Notes with the user's tombstone which models have learned from them, and lists those models.
absl::Status ListModels(Transaction& transaction, int64_t dataset_id, const std::string& user_id,
                        int32_t first_revision, v1::EraseUserResponse& response) {
  const std::string digest = Sha256::Hex(Sha256::Of(user_id));
  std::vector<std::string> operations;
  for (const int32_t id : response.trainings_to_repeat()) operations.push_back(absl::StrCat(id));
  RETURN_IF_ERROR(transaction.Run(R"(
      WITH added AS (
        INSERT INTO erased_users (dataset_id, user_sha256, model_ids, operation_ids)
        VALUES ($1, $2, ARRAY(SELECT id FROM models WHERE dataset_id = $1 AND revision >= $3), $4)
        ON CONFLICT DO NOTHING RETURNING 1)
      UPDATE datasets SET erased_user_count = erased_user_count + (SELECT count(*) FROM added)
      WHERE id = $1)",
                                  dataset_id, digest, first_revision, operations));
  ASSIGN_OR_RETURN(const Rows models, transaction.Query(R"(
      SELECT name || '@' || version FROM models JOIN erased_users USING (dataset_id)
      WHERE dataset_id = $1 AND user_sha256 = $2
        AND (id = ANY (model_ids) OR operation_id = ANY (operation_ids))
      ORDER BY name, version)",
                                                        dataset_id, digest));
  for (const Row& model : models) response.add_models_to_retrain(model.Text(0));
  return absl::OkStatus();
}

absl::Status EraseInTurn(Transaction& transaction, const v1::EraseUserRequest& request,
                         const KeysOfUser& keys, v1::EraseUserResponse& response) {
  ASSIGN_OR_RETURN(std::optional<StoredDataset> dataset,
                   FindDataset(transaction, request.dataset()));
  if (!dataset) return NoSuchDataset(request.dataset());
  if (dataset->id != keys.at.dataset_id)
    return absl::AbortedError("the dataset was replaced during the erasure; retry");
  const int32_t scanned = keys.at.revision;
  const std::string& user = request.user_id();
  RETURN_IF_ERROR(PreferIndexes(transaction));
  ASSIGN_OR_RETURN(const Deleted reviews,
                   DeleteRecords(transaction, kReviewTable, *dataset, user, scanned, keys.reviews));
  ASSIGN_OR_RETURN(const Deleted events,
                   DeleteRecords(transaction, kEventTable, *dataset, user, scanned, keys.events));
  response.set_reviews_erased(reviews.records);
  response.set_events_erased(events.records);

  // From here on no operation can store a model or held-out reviews that the steps below miss.
  const int32_t first_revision = std::min(reviews.first_revision, events.first_revision);
  ASSIGN_OR_RETURN(const AffectedTrainings trainings,
                   RestartTrainings(transaction, {dataset->id, first_revision}));
  response.mutable_trainings_restarted()->Add(trainings.restarted.begin(),
                                              trainings.restarted.end());
  response.mutable_trainings_to_repeat()->Add(trainings.left_running.begin(),
                                              trainings.left_running.end());
  RETURN_IF_ERROR(transaction.Run(
      "DELETE FROM held_out_reviews WHERE dataset_id = $1 AND user_id = $2", dataset->id, user));
  RETURN_IF_ERROR(ListModels(transaction, dataset->id, user, first_revision, response));

  v1::Dataset& totals = dataset->description;
  if (reviews.records + events.records > 0) {
    totals.set_review_count(totals.review_count() - reviews.live_records);
    totals.set_event_count(totals.event_count() - events.live_records);
    ASSIGN_OR_RETURN(const int64_t batch, NewBatch(transaction));
    RETURN_IF_ERROR(AddRevision(transaction, batch, totals));
  }
  response.set_dataset(totals.name());
  response.set_revision(totals.revision());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::EraseUserResponse> EraseUser(Database& database, WriteQueue& queue,
                                                v1::EraseUserRequest request,
                                                const Receipt& receipt) {
  absl::StripAsciiWhitespace(request.mutable_user_id());  // As it was when it was stored.
  if (request.user_id().empty() || absl::StrContains(request.user_id(), '\0')) {
    return absl::InvalidArgumentError("give the user_id to erase, as it is in the reviews");
  }
  absl::StatusOr<KeysOfUser> keys;
  RETURN_IF_ERROR(queue.RunScan([&] { return (keys = ScanForKeys(database, request)).status(); }));
  v1::EraseUserResponse response;
  const auto erase = [&](Transaction& transaction) {
    RETURN_IF_ERROR(EraseInTurn(transaction, request, *keys, response));
    return CommitWithAnswer(transaction, receipt, response);
  };
  RETURN_IF_ERROR(queue.RunInTurn(request.dataset(), erase));
  return response;
}

}  // namespace maitre::storage
