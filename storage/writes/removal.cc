#include "storage/writes/removal.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "api/quoted.h"
#include "base/status.h"
#include "storage/datasets/datasets.h"
#include "storage/writes/turns.h"

namespace maitre::storage {
namespace {

using Ids = std::vector<std::string>;

struct NamedIds {
  Ids businesses;
  Ids reviews;
  Ids events;
};

absl::StatusOr<NamedIds> IdsOf(const v1::RemoveRecordsRequest& request) {
  const int count =
      request.business_ids_size() + request.review_ids_size() + request.event_ids_size();
  if (count == 0 || count > kMostIdsToRemove) {
    return absl::InvalidArgumentError(
        absl::StrCat("name 1 to ", kMostIdsToRemove,
                     " reviews, businesses or events to remove; for more, import a snapshot"));
  }
  NamedIds ids;
  ASSIGN_OR_RETURN(ids.businesses, IdsAsStored(request.business_ids()));
  ASSIGN_OR_RETURN(ids.reviews, IdsAsStored(request.review_ids()));
  ASSIGN_OR_RETURN(ids.events, IdsAsStored(request.event_ids()));
  return ids;
}

// The steps of one removal, in a transaction that has the dataset's turn.
class Removal {
 public:
  Removal(Transaction& transaction, StoredDataset dataset, int64_t batch)
      : transaction_(transaction), dataset_(std::move(dataset)), batch_(batch) {}

  absl::StatusOr<v1::ImportSummary> Run(const v1::RemoveRecordsRequest& request,
                                        const NamedIds& ids) {
    if (!request.allow_missing()) {
      RETURN_IF_ERROR(CheckStored(kBusinessTable, "business", ids.businesses));
      RETURN_IF_ERROR(CheckStored(kReviewTable, "review", ids.reviews));
      RETURN_IF_ERROR(CheckStored(kEventTable, "event", ids.events));
    }
    const Ids owners = request.with_records() ? ids.businesses : Ids();
    ASSIGN_OR_RETURN(const int32_t businesses, RemoveBusinesses(ids.businesses));
    ASSIGN_OR_RETURN(const int64_t reviews, Remove(kReviewTable, ids.reviews, owners));
    ASSIGN_OR_RETURN(const int64_t events, Remove(kEventTable, ids.events, owners));
    v1::ImportSummary summary;
    summary.set_businesses_removed(businesses);
    summary.set_reviews_removed(static_cast<int32_t>(reviews));
    summary.set_events_removed(events);
    if (businesses > 0) RETURN_IF_ERROR(WarnOfRecordsLeft(ids.businesses, summary));

    v1::Dataset& totals = dataset_.description;
    totals.set_review_count(totals.review_count() - summary.reviews_removed());
    totals.set_event_count(totals.event_count() - events);
    if (businesses + reviews + events > 0)
      RETURN_IF_ERROR(AddRevision(transaction_, batch_, totals));
    SetTotals(totals, summary);
    return summary;
  }

 private:
  absl::Status CheckStored(const RecordTable& table, absl::string_view noun, const Ids& ids) {
    if (ids.empty()) return absl::OkStatus();
    const std::string query = absl::Substitute(R"(
        SELECT id FROM unnest($$1::text[]) AS id
        WHERE NOT EXISTS (SELECT FROM $0 AS stored WHERE $1 = id OFFSET 0) LIMIT 1)",
                                               table.RowsAt(dataset_.newest()), table.key);
    ASSIGN_OR_RETURN(const Rows missing, transaction_.Query(query, ids));
    if (missing.empty()) return absl::OkStatus();
    return absl::NotFoundError(absl::Substitute(
        "the dataset \"$0\" has no $1 $2, so nothing was removed; ids are case-sensitive, and "
        "--allow-missing passes over those that are gone",
        dataset_.description.name(), noun, Quoted(missing[0].Text(0), kLongestQuotedId)));
  }

  std::string InsertMarkers(const RecordTable& table, absl::string_view condition) const {
    return InsertMarkersSql(
        table, dataset_.id, batch_, Origin::kLiveWrite,
        absl::StrCat(table.RowsAt(dataset_.newest()), " AS stored WHERE ", condition));
  }

  // Also takes them off the dataset's totals.
  absl::StatusOr<int32_t> RemoveBusinesses(const Ids& ids) {
    if (ids.empty()) return 0;
    const std::string remove =
        absl::StrCat("WITH markers AS (", InsertMarkers(kBusinessTable, "business_id = ANY ($1)"),
                     " RETURNING *) ", CountBusinessesSql("markers"));
    ASSIGN_OR_RETURN(const Rows counts, transaction_.Query(remove, ids));
    v1::Dataset& totals = dataset_.description;
    totals.set_business_count(totals.business_count() - counts[0].Int32(0));
    totals.set_restaurant_count(totals.restaurant_count() - counts[0].Int32(1));
    totals.set_restaurants_with_hours(totals.restaurants_with_hours() - counts[0].Int32(2));
    return counts[0].Int32(0);
  }

  // Removes the reviews or events with these keys, and all of those of the businesses `owners`.
  absl::StatusOr<int64_t> Remove(const RecordTable& table, const Ids& keys, const Ids& owners) {
    if (keys.empty() && owners.empty()) return 0;
    const std::string remove = absl::StrCat(
        "WITH markers AS (", InsertMarkers(table, "key = ANY ($1) OR business_id = ANY ($2)"),
        " RETURNING 1) SELECT count(*) FROM markers");
    ASSIGN_OR_RETURN(const Rows count, transaction_.Query(remove, keys, owners));
    return count[0].Int64(0);
  }

  absl::Status WarnOfRecordsLeft(const Ids& businesses, v1::ImportSummary& summary) {
    const std::string query = absl::Substitute(
        R"(
        SELECT (SELECT count(*) FROM $0 AS stored WHERE business_id = ANY ($$1)) +
               (SELECT count(*) FROM $1 AS stored WHERE business_id = ANY ($$1)))",
        kReviewTable.RowsAt(dataset_.newest()), kEventTable.RowsAt(dataset_.newest()));
    ASSIGN_OR_RETURN(const Rows left, transaction_.Query(query, businesses));
    if (left[0].Int64(0) == 0) return absl::OkStatus();
    summary.add_warnings(absl::StrCat(
        "a removed business's reviews and events stay stored (", left[0].Int64(0),
        " here), and are not used unless it comes back; to remove them too, repeat this with "
        "--with-records --allow-missing"));
    return absl::OkStatus();
  }

  Transaction& transaction_;
  StoredDataset dataset_;
  const int64_t batch_;
};

}  // namespace

std::string InsertMarkersSql(const RecordTable& table, int64_t dataset_id, int64_t batch,
                             Origin origin, absl::string_view rows) {
  std::vector<absl::string_view> values(table.columns.begin(), table.columns.end());
  std::ranges::replace(values, absl::string_view("text"), absl::string_view("''"));
  return absl::Substitute(R"(
      INSERT INTO $0 (batch, ordinal, replaces, removed, written_live, $1)
      SELECT $2, 1, batch, true, $3, $4 FROM $5)",
                          table.NameIn(dataset_id), absl::StrJoin(table.columns, ", "), batch,
                          origin == Origin::kLiveWrite ? "true" : "NULL",
                          absl::StrJoin(values, ", "), rows);
}

absl::StatusOr<Ids> IdsAsStored(const google::protobuf::RepeatedPtrField<std::string>& ids) {
  constexpr size_t kLongestId = 1024;  // Longer than any that an import takes.
  Ids trimmed;
  for (const std::string& given : ids) {
    const std::string& id = trimmed.emplace_back(absl::StripAsciiWhitespace(given));
    if (id.empty() || id.size() > kLongestId || absl::StrContains(id, '\0')) {
      return absl::InvalidArgumentError(
          absl::StrCat("an id takes 1 to ", kLongestId, " bytes, with no NUL"));
    }
  }
  return trimmed;
}

absl::StatusOr<v1::ImportSummary> RemoveRecords(WriteQueue& queue,
                                                const v1::RemoveRecordsRequest& request,
                                                const Receipt& receipt) {
  ASSIGN_OR_RETURN(const NamedIds ids, IdsOf(request));
  v1::ImportSummary summary;
  const auto remove = [&](Transaction& transaction) -> absl::Status {
    ASSIGN_OR_RETURN(std::optional<StoredDataset> dataset,
                     FindDataset(transaction, request.dataset()));
    if (!dataset) return NoSuchDataset(request.dataset());
    RETURN_IF_ERROR(PreferIndexes(transaction));
    ASSIGN_OR_RETURN(const int64_t batch, NewBatch(transaction));
    ASSIGN_OR_RETURN(summary, Removal(transaction, *std::move(dataset), batch).Run(request, ids));
    return CommitWithAnswer(transaction, receipt, summary);
  };
  RETURN_IF_ERROR(queue.RunInTurn(request.dataset(), remove));
  return summary;
}

}  // namespace maitre::storage
