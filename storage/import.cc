#include "storage/import.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/substitute.h"
#include "engine/records/status.h"
#include "storage/binary_copy.h"
#include "storage/erasure.h"
#include "storage/incoming_table.h"
#include "storage/names.h"
#include "storage/record_tables.h"
#include "storage/revisions.h"
#include "storage/verdicts.h"

namespace maitre::storage {
namespace {

// Well under a socket's buffer, so that PostgreSQL has rows to store while the next are parsed.
constexpr size_t kSendBytes = 64 << 10;

// Streams the records of one batch into their incoming tables. A connection runs one COPY at a
// time, so each kind of record gathers in a buffer, and the COPY switches to whichever is full.
class Batch : public RecordSink {
 public:
  Batch(Transaction& transaction, int64_t id, DatasetRevision before)
      : transaction_(transaction),
        id_(id),
        before_(before),
        businesses_{{kBusinessTable, before}},
        reviews_{{kReviewTable, before}} {}

  absl::Status Open() {
    ASSIGN_OR_RETURN(tombstones_, Tombstones::Load(transaction_, before_.dataset_id));
    if (before_.revision == 0) {
      // The disk then writes while rows still arrive, and the commit has little left to wait for.
      RETURN_IF_ERROR(transaction_.Run("SET LOCAL backend_flush_after = '2MB'"));
    }
    RETURN_IF_ERROR(businesses_.incoming.Create(transaction_));
    return reviews_.incoming.Create(transaction_);
  }

  // Merges the records into the dataset, and counts what that did. `summary` must come with the
  // dataset's review count from before.
  absl::Status Close(v1::ImportSummary& summary) {
    RETURN_IF_ERROR(Send(reviews_));
    RETURN_IF_ERROR(Send(businesses_));
    RETURN_IF_ERROR(EndCopy());
    ASSIGN_OR_RETURN(const int32_t overridden,
                     KeepVerdicts(transaction_, businesses_.incoming.name(), before_));
    summary.set_verdicts_overridden(overridden);
    ASSIGN_OR_RETURN(const IncomingTable::Outcome businesses,
                     businesses_.incoming.Merge(transaction_, businesses_.row_count));
    ASSIGN_OR_RETURN(const IncomingTable::Outcome reviews,
                     reviews_.incoming.Merge(transaction_, reviews_.row_count));
    summary.set_businesses_written(businesses.added + businesses.replaced);
    summary.set_reviews_written(reviews.added + reviews.replaced);
    summary.set_reviews_of_erased_users(reviews_of_erased_users_);
    summary.set_duplicate_count(summary.duplicate_count() + businesses.duplicates +
                                reviews.duplicates);
    summary.set_review_count(summary.review_count() + reviews.added);
    return CountBusinesses(summary);
  }

 private:
  struct Stream {
    IncomingTable incoming;
    CopyWriter unsent;
    int64_t row_count = 0;
  };

  absl::Status AddBusiness(const v1::Business& business, FieldSet given) override {
    // An exported verdict is restored in a new dataset. In any other, KeepVerdicts decides.
    v1::Business row = business;
    if (before_.revision > 0 && !given[v1::Business::kVerdictFieldNumber]) row.clear_verdict();
    return AddTo(businesses_, row, given.set(v1::Business::kVerdictFieldNumber));
  }

  absl::Status AddReview(const Review& review, FieldSet given) override {
    if (!tombstones_.Contains(review.user_id)) return AddTo(reviews_, review, given);
    ++reviews_of_erased_users_;
    return absl::OkStatus();
  }

  template <typename Record>
  absl::Status AddTo(Stream& stream, const Record& record, FieldSet given) {
    stream.incoming.BeginRow(id_, ++stream.row_count, given, stream.unsent);
    WriteColumns(record, stream.unsent);
    return stream.unsent.bytes().size() < kSendBytes ? absl::OkStatus() : Send(stream);
  }

  absl::Status Send(Stream& stream) {
    if (copying_ != &stream) {
      RETURN_IF_ERROR(EndCopy());
      ASSIGN_OR_RETURN(copy_, stream.incoming.BeginCopy(transaction_));
      copying_ = &stream;
    }
    RETURN_IF_ERROR(copy_->Send(stream.unsent.bytes()));
    stream.unsent.Clear();
    return absl::OkStatus();
  }

  absl::Status EndCopy() {
    return std::exchange(copying_, nullptr) ? std::move(*copy_).Finish() : absl::OkStatus();
  }

  absl::Status CountBusinesses(v1::ImportSummary& summary) {
    ASSIGN_OR_RETURN(const Rows counts,
                     transaction_.Query(
                         absl::Substitute(R"(
        SELECT count(*), count(*) FILTER (WHERE counts),
               count(*) FILTER (WHERE counts AND hours <> '{}'),
               (SELECT sum(reviews)
                FROM (SELECT business_id, count(*) AS reviews FROM $1 GROUP BY 1) AS reviewed
                WHERE NOT EXISTS (SELECT FROM $2 WHERE business_id = reviewed.business_id))
        FROM $0 AS live, coalesce(is_restaurant, restaurant_by_categories) AS counts)",
                                          kBusinessTable.RowsAt(before_), reviews_.incoming.name(),
                                          kBusinessTable.NameIn(before_.dataset_id))));
    summary.set_business_count(counts[0].Int32(0));
    summary.set_restaurant_count(counts[0].Int32(1));
    summary.set_restaurants_with_hours(counts[0].Int32(2));
    summary.set_reviews_of_unknown_businesses(counts[0].Int32(3));
    return absl::OkStatus();
  }

  Transaction& transaction_;
  const int64_t id_;
  const DatasetRevision before_;
  Tombstones tombstones_;
  int32_t reviews_of_erased_users_ = 0;
  Stream businesses_;
  Stream reviews_;
  std::optional<CopyIn> copy_;
  const Stream* copying_ = nullptr;
};

// The dataset's id, revision and review count. A new one is at revision 0.
absl::StatusOr<Rows> FindOrCreate(Transaction& transaction, const std::string& dataset) {
  ASSIGN_OR_RETURN(Rows found,
                   transaction.Query(
                       "SELECT id, revision, review_count FROM datasets WHERE name = $1", dataset));
  if (!found.empty()) return found;
  return transaction.Query(
      "INSERT INTO datasets (name) VALUES ($1) RETURNING id, revision, review_count", dataset);
}

absl::Status NothingToStore(const v1::ImportSummary& summary) {
  constexpr int kMostShown = 5;
  std::string message = "the import holds no businesses and no reviews, so no dataset was made";
  for (int i = 0; i < std::min(kMostShown, summary.passed_over_size()); ++i) {
    const v1::ImportSummary::PassedOver& part = summary.passed_over(i);
    absl::StrAppend(&message, "; passed over ", part.file(), ": ", part.kind(),
                    part.record_count() > 0 ? " records" : "");
    if (part.kind() == "tip") message += " (if they are reviews, rename likes or compliment_count)";
  }
  return absl::InvalidArgumentError(
      absl::StrCat(message, "; ",
                   summary.bad_rows().empty() ? "check the files" : "see " + summary.bad_rows(0)));
}

}  // namespace

absl::StatusOr<v1::ImportSummary> Import(Database& database, const std::string& dataset,
                                         ReadRecords read, absl::FunctionRef<bool()> cancelled) {
  const auto add = [&](Transaction&, DatasetRevision, RecordSink& sink) { return read(sink); };
  return Revise(database, dataset, add, cancelled);
}

absl::StatusOr<v1::ImportSummary> Revise(Database& database, const std::string& dataset,
                                         ReviseRecords read, absl::FunctionRef<bool()> cancelled) {
  RETURN_IF_ERROR(CheckName("dataset", dataset));
  ASSIGN_OR_RETURN(Transaction transaction, AwaitTurn(database, dataset, cancelled));
  ASSIGN_OR_RETURN(const Rows stored, FindOrCreate(transaction, dataset));
  const DatasetRevision before{stored[0].Int64(0), stored[0].Int32(1)};
  ASSIGN_OR_RETURN(const int64_t batch_id, NewBatch(transaction));

  Batch batch(transaction, batch_id, before);
  RETURN_IF_ERROR(batch.Open());
  ASSIGN_OR_RETURN(v1::ImportSummary summary, read(transaction, before, batch));
  summary.set_dataset(dataset);
  summary.set_revision(before.revision);
  summary.set_review_count(stored[0].Int32(2));
  RETURN_IF_ERROR(batch.Close(summary));

  const bool changed = summary.businesses_written() + summary.reviews_written() > 0;
  if (!changed && before.revision == 0) return NothingToStore(summary);
  if (changed && !summary.dry_run()) {
    ASSIGN_OR_RETURN(const int32_t revision,
                     Publish(transaction, before.dataset_id, batch_id, summary));
    summary.set_revision(revision);
  }
  return summary;
}

}  // namespace maitre::storage
