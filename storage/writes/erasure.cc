#include "storage/writes/erasure.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/substitute.h"
#include "api/quoted.h"
#include "base/status.h"
#include "engine/records/sha256.h"
#include "storage/datasets/datasets.h"
#include "storage/datasets/record_tables.h"
#include "storage/operations/queue.h"
#include "storage/writes/removal.h"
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

// `condition` is about a row `stored`, with `value` as $1.
absl::Status AddKeys(Transaction& transaction, absl::string_view rows, absl::string_view condition,
                     const auto& value, std::vector<std::string>& keys) {
  ASSIGN_OR_RETURN(const Rows found, transaction.Query(absl::StrCat("SELECT key FROM ", rows,
                                                                    " AS stored WHERE ", condition),
                                                       value));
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

// Which rows of a table an erasure is about.
struct Target {
  std::vector<std::string> keys;
  // A condition on a row `stored` that has one of the keys. Its values start at $2.
  std::string condition;
  // The array of tombstones for erased_reviews that a deleted row `erased` leaves.
  std::string tombstones = "'{}'::text[]";
};

// A row goes with all the earlier versions of its record, which would otherwise show again. A later
// version that does not meet the condition stays.
absl::StatusOr<Deleted> DeleteRecords(Transaction& transaction, const RecordTable& table,
                                      int64_t dataset_id, const Target& target,
                                      const auto&... values) {
  const std::string delete_versions =
      absl::Substitute(R"(
      WITH versions AS (
        SELECT key, batch, removed, $2 AS is_meant,
               (SELECT revision FROM revisions WHERE batch = stored.batch) AS revision
        FROM $0 AS stored WHERE key = ANY ($$1)),
      meant AS (
        SELECT key, min(revision) AS first, max(revision) AS newest,
               max(revision) FILTER (WHERE is_meant) AS last,
               max(revision) FILTER (WHERE is_meant AND removed IS NOT TRUE) AS last_record
        FROM versions GROUP BY key HAVING bool_or(is_meant)),
      erased AS (
        DELETE FROM $0 AS stored WHERE key = ANY ($$1) AND (key, batch) IN (
          SELECT key, batch FROM versions JOIN meant USING (key) WHERE revision <= last)
        RETURNING *),
      tombstones AS (
        INSERT INTO erased_reviews SELECT $1, sha256 FROM erased, unnest($3) AS sha256
        WHERE sha256 IS NOT NULL ON CONFLICT DO NOTHING)
      SELECT count(*), count(*) FILTER (WHERE last_record = newest), min(first) FROM meant)",
                       table.NameIn(dataset_id), dataset_id, target.condition, target.tombstones);
  ASSIGN_OR_RETURN(const Rows counts, transaction.Query(delete_versions, target.keys, values...));
  if (counts[0].Int64(0) == 0) return Deleted();
  return Deleted{counts[0].Int64(0), counts[0].Int64(1), counts[0].Int32(2)};
}

// Restarts the trainings that may have read the deleted records, and makes a revision if there
// were any. Afterwards no operation can store a model or held-out reviews that the caller misses.
absl::Status Conclude(Transaction& transaction, StoredDataset& dataset, const Deleted& reviews,
                      const Deleted& events, auto& response) {
  const int32_t first_revision = std::min(reviews.first_revision, events.first_revision);
  ASSIGN_OR_RETURN(const AffectedTrainings trainings,
                   RestartTrainings(transaction, {dataset.id, first_revision}));
  response.mutable_trainings_restarted()->Add(trainings.restarted.begin(),
                                              trainings.restarted.end());
  response.mutable_trainings_to_repeat()->Add(trainings.left_running.begin(),
                                              trainings.left_running.end());
  v1::Dataset& totals = dataset.description;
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

// A later version that names no user is theirs too. One stays if another user has taken over its
// id.
absl::StatusOr<Deleted> DeleteRecordsOfUser(Transaction& transaction, const RecordTable& table,
                                            const StoredDataset& dataset,
                                            const std::string& user_id, int32_t scanned_revision,
                                            const std::vector<std::string>& scanned_keys) {
  Target target = {.keys = scanned_keys, .condition = "user_id IN ($2, '')"};
  if (&table == &kReviewTable) target.tombstones = ReviewTombstonesSql("erased");
  RETURN_IF_ERROR(AddKeys(transaction, table.RowsWrittenAfter(scanned_revision, dataset.newest()),
                          "user_id = $1", user_id, target.keys));
  return DeleteRecords(transaction, table, dataset.id, target, user_id);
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
      UPDATE datasets SET erasure_count = erasure_count + (SELECT count(*) FROM added)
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
  ASSIGN_OR_RETURN(const Deleted reviews, DeleteRecordsOfUser(transaction, kReviewTable, *dataset,
                                                              user, scanned, keys.reviews));
  ASSIGN_OR_RETURN(const Deleted events, DeleteRecordsOfUser(transaction, kEventTable, *dataset,
                                                             user, scanned, keys.events));
  response.set_reviews_erased(reviews.records);
  response.set_events_erased(events.records);
  RETURN_IF_ERROR(Conclude(transaction, *dataset, reviews, events, response));
  RETURN_IF_ERROR(transaction.Run(
      "DELETE FROM held_out_reviews WHERE dataset_id = $1 AND user_id = $2", dataset->id, user));
  return ListModels(transaction, dataset->id, user,
                    std::min(reviews.first_revision, events.first_revision), response);
}

// Leaves tombstones for every version of the reviews. NOT_FOUND if one has none afterwards.
absl::Status AddTakedownTombstones(Transaction& transaction, const StoredDataset& dataset,
                                   const std::vector<std::string>& ids) {
  const std::string add = absl::Substitute(R"(
      WITH added AS (
        INSERT INTO taken_down_reviews SELECT $1, sha256, business_id
        FROM $0 AS stored, unnest($2) AS sha256 WHERE key = ANY ($$1) AND sha256 IS NOT NULL
        ON CONFLICT DO NOTHING RETURNING 1)
      UPDATE datasets SET erasure_count = erasure_count + 1
      WHERE id = $1 AND EXISTS (SELECT FROM added))",
                                           kReviewTable.NameIn(dataset.id), dataset.id,
                                           TakedownTombstonesSql("stored"));
  RETURN_IF_ERROR(transaction.Run(add, ids));
  const std::string find_unknown =
      absl::Substitute(R"(
      SELECT key FROM (
        SELECT key, '' AS business_id, '' AS user_id, '' AS text FROM unnest($$1::text[]) AS key
      ) AS named WHERE NOT $0 LIMIT 1)",
                       IsTakenDownSql(kReviewTable, "named", dataset.id));
  ASSIGN_OR_RETURN(const Rows unknown, transaction.Query(find_unknown, ids));
  if (unknown.empty()) return absl::OkStatus();
  return absl::NotFoundError(absl::Substitute(
      "no revision of the dataset \"$0\" has a review $1, so nothing was taken down; ids are "
      "case-sensitive",
      dataset.description.name(), Quoted(unknown[0].Text(0), kLongestQuotedId)));
}

absl::Status TakeDownInTurn(Transaction& transaction, const std::string& name,
                            const std::vector<std::string>& ids,
                            v1::TakeDownReviewsResponse& response) {
  ASSIGN_OR_RETURN(std::optional<StoredDataset> dataset, FindDataset(transaction, name));
  if (!dataset) return NoSuchDataset(name);
  RETURN_IF_ERROR(PreferIndexes(transaction));
  RETURN_IF_ERROR(AddTakedownTombstones(transaction, *dataset, ids));
  // A copy of a text is a review of the same business, so the index on businesses finds it.
  Target target = {.condition = IsTakenDownSql(kReviewTable, "stored", dataset->id)};
  const std::string reviews = kReviewTable.NameIn(dataset->id);
  const std::string named_or_copy = absl::Substitute(
      "business_id = ANY (ARRAY(SELECT business_id FROM $0 WHERE key = ANY ($$1))) AND $1", reviews,
      target.condition);
  RETURN_IF_ERROR(AddKeys(transaction, reviews, named_or_copy, ids, target.keys));
  ASSIGN_OR_RETURN(const Deleted deleted,
                   DeleteRecords(transaction, kReviewTable, dataset->id, target));
  response.set_reviews_taken_down(static_cast<int32_t>(deleted.records));
  RETURN_IF_ERROR(Conclude(transaction, *dataset, deleted, Deleted(), response));
  ASSIGN_OR_RETURN(const Rows models, transaction.Query(R"(
      SELECT name || '@' || version FROM models WHERE dataset_id = $1 AND revision >= $2
      ORDER BY name, version)",
                                                        dataset->id, deleted.first_revision));
  for (const Row& model : models) response.add_models_to_retrain(model.Text(0));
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

absl::StatusOr<v1::TakeDownReviewsResponse> TakeDownReviews(
    WriteQueue& queue, const v1::TakeDownReviewsRequest& request, const Receipt& receipt) {
  if (request.review_ids().empty() || request.review_ids_size() > kMostIdsToRemove) {
    return absl::InvalidArgumentError(
        absl::StrCat("name 1 to ", kMostIdsToRemove, " reviews to take down"));
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> ids, IdsAsStored(request.review_ids()));
  v1::TakeDownReviewsResponse response;
  const auto take_down = [&](Transaction& transaction) {
    RETURN_IF_ERROR(TakeDownInTurn(transaction, request.dataset(), ids, response));
    return CommitWithAnswer(transaction, receipt, response);
  };
  RETURN_IF_ERROR(queue.RunInTurn(request.dataset(), take_down));
  return response;
}

}  // namespace maitre::storage
