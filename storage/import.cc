#include "storage/import.h"

#include <optional>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "absl/time/clock.h"
#include "engine/records/status.h"
#include "storage/binary_copy.h"
#include "storage/incoming_table.h"
#include "storage/names.h"
#include "storage/record_tables.h"
#include "storage/verdicts.h"

namespace maitre::storage {
namespace {

// Well under a socket's buffer, so that PostgreSQL has rows to store while the next are parsed.
constexpr size_t kSendBytes = 64 << 10;
constexpr absl::Duration kTurnPollInterval = absl::Milliseconds(100);

// Streams the records of one batch into their incoming tables. A connection runs one COPY at a
// time, so each kind of record gathers in a buffer, and the COPY switches to whichever is full.
class Batch : public RecordSink {
 public:
  Batch(Transaction& transaction, int64_t id, DatasetRevision before)
      : transaction_(transaction),
        id_(id),
        before_(before),
        businesses_{kBusinessTable, {kBusinessTable, before}},
        reviews_{kReviewTable, {kReviewTable, before}} {}

  absl::Status Open() {
    RETURN_IF_ERROR(businesses_.incoming.Create(transaction_));
    return reviews_.incoming.Create(transaction_);
  }

  absl::Status Add(const v1::Business& business) override { return AddTo(businesses_, business); }
  absl::Status Add(const Review& review) override { return AddTo(reviews_, review); }

  // Merges the records into the dataset, and counts what that did. `summary` must come with the
  // dataset's review count from before.
  absl::Status Close(v1::ImportSummary& summary) {
    RETURN_IF_ERROR(Send(reviews_));
    RETURN_IF_ERROR(Send(businesses_));
    RETURN_IF_ERROR(EndCopy());
    RETURN_IF_ERROR(KeepVerdicts(transaction_, businesses_.incoming.name(), before_));
    ASSIGN_OR_RETURN(const IncomingTable::Outcome businesses,
                     businesses_.incoming.Merge(transaction_, businesses_.row_count));
    ASSIGN_OR_RETURN(const IncomingTable::Outcome reviews,
                     reviews_.incoming.Merge(transaction_, reviews_.row_count));
    summary.set_businesses_written(businesses.added + businesses.replaced);
    summary.set_reviews_written(reviews.added + reviews.replaced);
    summary.set_duplicate_count(businesses.duplicates + reviews.duplicates);
    summary.set_review_count(summary.review_count() + reviews.added);
    return CountBusinesses(summary);
  }

 private:
  struct Stream {
    const RecordTable& table;
    IncomingTable incoming;
    CopyWriter unsent;
    int64_t row_count = 0;
  };

  template <typename Record>
  absl::Status AddTo(Stream& stream, const Record& record) {
    stream.unsent.BeginRow(static_cast<int16_t>(2 + stream.table.columns.size()));
    stream.unsent.Int64(id_);
    stream.unsent.Int64(++stream.row_count);
    WriteColumns(record, stream.unsent);
    return stream.unsent.bytes().size() < kSendBytes ? absl::OkStatus() : Send(stream);
  }

  absl::Status Send(Stream& stream) {
    if (copying_ != &stream) {
      RETURN_IF_ERROR(EndCopy());
      const std::string target = absl::StrCat(stream.incoming.name(), " (batch, ordinal, ",
                                              absl::StrJoin(stream.table.columns, ", "), ")");
      ASSIGN_OR_RETURN(copy_, CopyIn::Begin(transaction_, target));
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
        SELECT count(*), count(*) FILTER (WHERE is_restaurant),
               count(*) FILTER (WHERE is_restaurant AND hours <> '{}'),
               (SELECT sum(reviews)
                FROM (SELECT business_id, count(*) AS reviews FROM $1 GROUP BY 1) AS reviewed
                WHERE NOT EXISTS (SELECT FROM $2 WHERE business_id = reviewed.business_id))
        FROM $0 AS live)",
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
  Stream businesses_;
  Stream reviews_;
  std::optional<CopyIn> copy_;
  const Stream* copying_ = nullptr;
};

absl::StatusOr<Transaction> AwaitTurn(Database& database, const std::string& dataset,
                                      absl::FunctionRef<bool()> cancelled) {
  for (; !cancelled(); absl::SleepFor(kTurnPollInterval)) {
    ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kLongWrite));
    ASSIGN_OR_RETURN(const bool locked, TryLockDataset(transaction, dataset));
    if (locked) return transaction;
  }
  return absl::CancelledError("the import was cancelled before it began");
}

// The dataset's id, revision and review count. A new one is at revision 0.
absl::StatusOr<Rows> FindOrCreate(Transaction& transaction, const std::string& dataset) {
  ASSIGN_OR_RETURN(Rows found,
                   transaction.Query(
                       "SELECT id, revision, review_count FROM datasets WHERE name = $1", dataset));
  if (!found.empty()) return found;
  return transaction.Query(
      "INSERT INTO datasets (name) VALUES ($1) RETURNING id, revision, review_count", dataset);
}

// Stores the files and totals in `summary`, and last of all gives the batch its revision number.
absl::StatusOr<int32_t> Publish(Transaction& transaction, int64_t dataset_id, int64_t batch,
                                const v1::ImportSummary& summary) {
  for (int ordinal = 0; const v1::FileDigest& file : summary.files()) {
    RETURN_IF_ERROR(transaction.Run("INSERT INTO imported_files VALUES ($1, $2, $3, $4, $5)", batch,
                                    ++ordinal, file.name(), file.size_bytes(), file.sha256()));
  }
  RETURN_IF_ERROR(transaction.Announce());
  ASSIGN_OR_RETURN(
      const Rows revision,
      transaction.Query(R"(
      WITH dataset AS (
        UPDATE datasets
        SET revision = revision + 1, update_time = clock_timestamp(), business_count = $3,
            review_count = $4, restaurant_count = $5, restaurants_with_hours = $6
        WHERE id = $1 RETURNING id, revision)
      INSERT INTO revisions (dataset_id, revision, batch) SELECT id, revision, $2 FROM dataset
      RETURNING revision)",
                        dataset_id, batch, summary.business_count(), summary.review_count(),
                        summary.restaurant_count(), summary.restaurants_with_hours()));
  RETURN_IF_ERROR(transaction.Commit());
  return revision[0].Int32(0);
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
  ASSIGN_OR_RETURN(const Rows next, transaction.Query("SELECT nextval('batch_ids')"));
  const int64_t batch_id = next[0].Int64(0);

  Batch batch(transaction, batch_id, before);
  RETURN_IF_ERROR(batch.Open());
  ASSIGN_OR_RETURN(v1::ImportSummary summary, read(transaction, before, batch));
  summary.set_dataset(dataset);
  summary.set_revision(before.revision);
  summary.set_review_count(stored[0].Int32(2));
  RETURN_IF_ERROR(batch.Close(summary));

  if (summary.businesses_written() + summary.reviews_written() > 0) {
    ASSIGN_OR_RETURN(const int32_t revision,
                     Publish(transaction, before.dataset_id, batch_id, summary));
    summary.set_revision(revision);
  } else if (before.revision == 0) {
    return absl::InvalidArgumentError(
        "the import holds no businesses and no reviews, so no dataset was made; check the files");
  }
  return summary;
}

}  // namespace maitre::storage
