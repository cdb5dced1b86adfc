#include "storage/datasets/datasets.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "base/status.h"
#include "google/protobuf/empty.pb.h"
#include "storage/datasets/pruned.h"
#include "storage/datasets/record_tables.h"
#include "storage/models/models.h"
#include "storage/names.h"
#include "storage/postgres/binary_copy.h"
#include "storage/postgres/parallel.h"
#include "storage/writes/turns.h"

namespace maitre::storage {
namespace {

constexpr absl::string_view kSelect = R"(
    SELECT id, name, revision, business_count, review_count, restaurant_count,
           restaurants_with_hours, create_time, update_time, event_count, erasure_count
    FROM datasets)";
constexpr int kNameColumn = 1;

v1::Dataset ToDataset(const Row& row) {
  v1::Dataset dataset;
  dataset.set_id(row.Int64(0));
  dataset.set_name(row.Text(kNameColumn));
  dataset.set_revision(row.Int32(2));
  dataset.set_business_count(row.Int32(3));
  dataset.set_review_count(row.Int32(4));
  dataset.set_restaurant_count(row.Int32(5));
  dataset.set_restaurants_with_hours(row.Int32(6));
  *dataset.mutable_create_time() = row.Time(7);
  *dataset.mutable_update_time() = row.Time(8);
  dataset.set_event_count(row.Int64(9));
  return dataset;
}

absl::Status CheckUnused(Transaction& transaction, int64_t id, absl::string_view name) {
  ASSIGN_OR_RETURN(const Rows models, transaction.Query(R"(
      SELECT string_agg(DISTINCT name, ', ' ORDER BY name) FROM models WHERE dataset_id = $1)",
                                                        id));
  if (models[0].IsNull(0)) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("models were trained on dataset \"", name, "\" (", models[0].Text(0),
                   "); delete them first, or force the deletion to delete them too"));
}

// Which reviews a load keeps, and what it reads as their text.
struct ReviewChoice {
  absl::string_view text = "text";                               // As SQL.
  const absl::flat_hash_set<std::string>* businesses = nullptr;  // Null for all.
};

absl::Status AddBusinesses(Transaction& transaction, absl::string_view rows,
                           Snapshot::Builder& builder, bool with_attributes = true) {
  std::vector<absl::string_view> columns(kBusinessTable.columns.begin(),
                                         kBusinessTable.columns.end());
  if (!with_attributes) std::ranges::replace(columns, "attributes", "'{}'::text[]");
  const std::string query = absl::StrCat("SELECT ", absl::StrJoin(columns, ", "), " FROM ", rows);
  std::vector<Attribute> attributes;
  return CopyOut(transaction, query, [&](CopyReader& row) {
    v1::Business business = ReadUpToAttributes(row);
    const std::vector<absl::string_view> texts = row.TextArray();
    attributes.clear();
    for (size_t i = 0; i + 1 < texts.size(); i += 2) attributes.push_back({texts[i], texts[i + 1]});
    builder.Add(std::move(business), attributes);
  });
}

absl::Status AddReviews(Transaction& transaction, absl::string_view rows, ReviewChoice choice,
                        Snapshot::Builder& builder) {
  std::vector<absl::string_view> columns(kReviewTable.columns.begin(), kReviewTable.columns.end());
  std::ranges::replace(columns, "text", choice.text);
  const std::string query =
      absl::StrCat("SELECT ", absl::StrJoin(columns, ", "), ", batch FROM ", rows);
  return CopyOut(transaction, query, [&](CopyReader& row) {
    Review review = ReadReview(row);
    review.arrival = row.Int64();
    if (choice.businesses == nullptr || choice.businesses->contains(review.business_id))
      builder.Add(review);
  });
}

absl::Status AddEvents(Transaction& transaction, absl::string_view rows,
                       Snapshot::Builder& builder) {
  return CopyOut(transaction,
                 absl::StrCat("SELECT ", absl::StrJoin(kEventTable.columns, ", "), " FROM ", rows),
                 [&](CopyReader& row) { builder.Add(ReadEvent(row)); });
}

using AddRows =
    absl::FunctionRef<absl::Status(Transaction&, absl::string_view rows, Snapshot::Builder&)>;

// Adds the rows that a table has at a revision, reading on several connections.
absl::Status AddTable(Database& database, Transaction transaction, const RecordTable& table,
                      DatasetRevision at, AddRows add, Snapshot::Builder& builder) {
  std::mutex mutex;
  const auto read = [&](Transaction& reader, const std::string& range) -> absl::Status {
    Snapshot::Builder part;
    RETURN_IF_ERROR(add(reader, table.AllRowsAt(at) + " AS live WHERE " + range, part));
    const std::lock_guard lock(mutex);
    builder.Add(std::move(part));
    return absl::OkStatus();
  };
  return Scan(database, std::move(transaction), table.NameIn(at.dataset_id), read);
}

// Some businesses with their reviews, and perhaps their events.
absl::StatusOr<Snapshot> LoadSome(Database& database, DatasetRevision at,
                                  absl::Span<const std::string> business_ids, Access access,
                                  bool with_events) {
  ASSIGN_OR_RETURN(Transaction transaction, BeginLoad(database, at, access));
  ASSIGN_OR_RETURN(const std::string ids,
                   PassToCopy(transaction, std::vector(business_ids.begin(), business_ids.end())));
  const std::string chosen =
      absl::StrCat(" AS live WHERE business_id IN (SELECT unnest(", ids, "))");
  Snapshot::Builder builder;
  RETURN_IF_ERROR(AddBusinesses(transaction, kBusinessTable.RowsAt(at) + chosen, builder));
  RETURN_IF_ERROR(AddReviews(transaction, kReviewTable.RowsAt(at) + chosen, {}, builder));
  if (with_events)
    RETURN_IF_ERROR(AddEvents(transaction, kEventTable.RowsAt(at) + chosen, builder));
  return std::move(builder).Build();
}

// Loads every business, and the reviews that `choice` keeps. Without a choice it loads no reviews,
// no events and no attributes.
absl::StatusOr<Snapshot> LoadAll(Database& database, DatasetRevision at,
                                 std::optional<ReviewChoice> choice, bool with_events = true) {
  ASSIGN_OR_RETURN(Transaction transaction, BeginLoad(database, at));
  Snapshot::Builder builder;
  RETURN_IF_ERROR(AddBusinesses(transaction, kBusinessTable.AllRowsAt(at) + " AS live", builder,
                                /*with_attributes=*/choice.has_value()));
  if (!choice) return std::move(builder).Build();
  const auto add_reviews = [&](Transaction& reader, absl::string_view rows,
                               Snapshot::Builder& part) {
    return AddReviews(reader, rows, *choice, part);
  };
  RETURN_IF_ERROR(
      AddTable(database, std::move(transaction), kReviewTable, at, add_reviews, builder));
  if (with_events) {
    ASSIGN_OR_RETURN(Transaction next, BeginLoad(database, at));
    RETURN_IF_ERROR(AddTable(database, std::move(next), kEventTable, at, AddEvents, builder));
  }
  return std::move(builder).Build();
}

}  // namespace

absl::Status NoSuchDataset(absl::string_view name) {
  return absl::NotFoundError(absl::StrCat("there is no dataset \"", name,
                                          "\"; import it, or see `maitre datasets` for the names"));
}

absl::StatusOr<StoredDataset> GetDataset(Database& database, const std::string& name) {
  RETURN_IF_ERROR(CheckName("dataset", name));
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kRead));
  ASSIGN_OR_RETURN(std::optional<StoredDataset> dataset, FindDataset(transaction, name));
  if (!dataset) return NoSuchDataset(name);
  return *std::move(dataset);
}

absl::StatusOr<std::optional<StoredDataset>> FindDataset(Transaction& transaction,
                                                         const std::string& name) {
  ASSIGN_OR_RETURN(const Rows rows,
                   transaction.Query(absl::StrCat(kSelect, " WHERE name = $1"), name));
  if (rows.empty()) return std::nullopt;
  return StoredDataset{rows[0].Int64(0), ToDataset(rows[0]), rows[0].Int64(10)};
}

absl::StatusOr<v1::ListDatasetsResponse> ListDatasets(Database& database,
                                                      const v1::ListDatasetsRequest& request) {
  ASSIGN_OR_RETURN(const Page page,
                   Page::Parse("datasets", request.page_size(), request.page_token()));
  ASSIGN_OR_RETURN(Rows rows,
                   database.Read(absl::StrCat(kSelect, " WHERE name > $1 ORDER BY name LIMIT $2"),
                                 page.after().value_or(""), page.limit()));
  v1::ListDatasetsResponse listed;
  listed.set_next_page_token(page.Trim(rows, kNameColumn));
  for (const Row& row : rows) *listed.add_datasets() = ToDataset(row);
  return listed;
}

absl::Status DeleteDataset(Database& database, const std::string& name, bool force,
                           const Receipt& receipt) {
  RETURN_IF_ERROR(CheckName("dataset", name));
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  RETURN_IF_ERROR(TakeTurnToDelete(transaction, name));
  // Locking the row holds back any model that is about to be stored.
  ASSIGN_OR_RETURN(const Rows found,
                   transaction.Query("SELECT id FROM datasets WHERE name = $1 FOR UPDATE", name));
  if (found.empty()) return NoSuchDataset(name);
  const int64_t id = found[0].Int64(0);

  RETURN_IF_ERROR(force ? DeleteModelsOf(transaction, id) : CheckUnused(transaction, id, name));
  RETURN_IF_ERROR(transaction.Run("DELETE FROM datasets WHERE id = $1", id));
  RETURN_IF_ERROR(ForgetReceiptsOfDataset(transaction, name));
  // The tables are named in the order in which loads lock them, to avoid a deadlock.
  RETURN_IF_ERROR(
      transaction.Run(absl::StrCat("DROP TABLE ", kBusinessTable.NameIn(id), ", ",
                                   kReviewTable.NameIn(id), ", ", kEventTable.NameIn(id))));
  RETURN_IF_ERROR(transaction.Announce());
  return CommitWithAnswer(transaction, receipt, google::protobuf::Empty());
}

absl::StatusOr<Transaction> BeginLoad(Database& database, DatasetRevision at, Access access) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(access));
  ASSIGN_OR_RETURN(const Rows found, transaction.Query(R"(
      SELECT 1 FROM revisions WHERE dataset_id = $1 AND revision = $2 AND NOT pruned
        AND $3::bigint IN (0, (extract(epoch FROM create_time) * 1e6)::bigint))",
                                                       at.dataset_id, at.revision, at.made_at));
  if (!found.empty()) return transaction;
  ASSIGN_OR_RETURN(const Rows pruned, transaction.Query(R"(
      SELECT 1 FROM datasets WHERE id = $1 AND $2 BETWEEN 1 AND revision AND NOT EXISTS (
        SELECT FROM revisions WHERE dataset_id = $1 AND revision = $2 AND NOT pruned))",
                                                        at.dataset_id, at.revision));
  if (!pruned.empty()) return PrunedRevision(at.revision);
  return absl::NotFoundError(
      absl::StrCat("the dataset has been deleted, or has no revision ", at.revision));
}

absl::StatusOr<Snapshot> LoadSnapshot(Database& database, DatasetRevision at) {
  return LoadAll(database, at, ReviewChoice());
}

absl::StatusOr<Snapshot> LoadRatings(Database& database, DatasetRevision at) {
  return LoadAll(database, at, ReviewChoice{"CASE WHEN stars IS NULL THEN text ELSE '' END"});
}

absl::StatusOr<Snapshot> LoadReviews(Database& database, DatasetRevision at) {
  return LoadAll(database, at, ReviewChoice(), /*with_events=*/false);
}

absl::StatusOr<Snapshot> LoadListings(Database& database, DatasetRevision at) {
  return LoadAll(database, at, std::nullopt);
}

absl::StatusOr<Snapshot> ScanSnapshot(Database& database, DatasetRevision at,
                                      absl::Span<const std::string> reviewed_ids) {
  const absl::flat_hash_set<std::string> reviewed(reviewed_ids.begin(), reviewed_ids.end());
  return LoadAll(database, at, ReviewChoice{.businesses = &reviewed}, /*with_events=*/false);
}

absl::StatusOr<Snapshot> LoadSnapshot(Database& database, DatasetRevision at,
                                      absl::Span<const std::string> business_ids, Access access) {
  return LoadSome(database, at, business_ids, access, /*with_events=*/false);
}

absl::StatusOr<Snapshot> LoadWithEvents(Database& database, DatasetRevision at,
                                        absl::Span<const std::string> business_ids) {
  return LoadSome(database, at, business_ids, Access::kRead, /*with_events=*/true);
}

absl::StatusOr<std::optional<std::vector<std::string>>> ChangedBusinesses(Database& database,
                                                                          DatasetRevision since,
                                                                          DatasetRevision at) {
  absl::StatusOr<Transaction> transaction = BeginLoad(database, since);
  if (absl::IsNotFound(transaction.status())) return std::nullopt;
  RETURN_IF_ERROR(transaction.status());
  RETURN_IF_ERROR(PreferIndexes(*transaction));
  std::string query =
      absl::StrCat("SELECT revision, business_id FROM ",
                   kBusinessTable.RowsWrittenAfter(since.revision, at), " AS newer");
  for (const RecordTable* table : {&kReviewTable, &kEventTable}) {
    // A record that replaces another may have moved from another business.
    absl::SubstituteAndAppend(&query, R"(
        UNION SELECT revision, id FROM $0 AS newer, unnest(ARRAY[business_id, (
          SELECT business_id FROM $1 WHERE key = newer.key AND batch = newer.replaces)]) AS id
        WHERE id IS NOT NULL)",
                              table->RowsWrittenAfter(since.revision, at),
                              table->NameIn(at.dataset_id));
  }
  ASSIGN_OR_RETURN(const Rows rows, transaction->Query(query));
  std::set<int32_t> revisions;
  std::set<std::string> ids;
  for (const Row& row : rows) {
    revisions.insert(row.Int32(0));
    ids.emplace(row.Text(1));
  }
  if (std::ssize(revisions) != at.revision - since.revision) return std::nullopt;
  return std::vector(ids.begin(), ids.end());
}

absl::StatusOr<std::set<std::string>> ReviewedBusinesses(Database& database, DatasetRevision at) {
  ASSIGN_OR_RETURN(Transaction transaction, BeginLoad(database, at));
  std::set<std::string> ids;
  RETURN_IF_ERROR(CopyOut(
      transaction, "SELECT DISTINCT business_id FROM " + kReviewTable.AllRowsAt(at) + " AS live",
      [&](CopyReader& row) { ids.emplace(row.Text()); }));
  return ids;
}

}  // namespace maitre::storage
