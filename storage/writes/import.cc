#include "storage/writes/import.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "base/status.h"
#include "storage/datasets/datasets.h"
#include "storage/datasets/record_tables.h"
#include "storage/names.h"
#include "storage/postgres/binary_copy.h"
#include "storage/writes/staging_table.h"
#include "storage/writes/turns.h"
#include "storage/writes/verdicts.h"

namespace maitre::storage {
namespace {

// Well under a socket's buffer, so that PostgreSQL has rows to store while the next are parsed.
constexpr size_t kSendBytes = 64 << 10;

// Redoing this many rows takes a few tenths of a second.
constexpr int64_t kMostRowsInTurn = 10'000;
// After this many tries an import keeps the turn. Otherwise constant writes could stop it ending.
constexpr int kMostTriesForTurn = 5;

// Streams an import's records into their staging tables. A connection runs one COPY at a time, so
// each kind of record gathers in a buffer, and the COPY switches to whichever is full.
class Staging : public RecordSink {
 public:
  Staging(Transaction& transaction, int64_t batch, std::optional<int64_t> new_dataset_id)
      : first_import_(new_dataset_id),
        businesses_{{transaction, kBusinessTable, batch, new_dataset_id}},
        reviews_{{transaction, kReviewTable, batch, new_dataset_id}},
        events_{{transaction, kEventTable, batch, new_dataset_id}} {}

  const StagingTable& businesses() const { return businesses_.table; }
  const StagingTable& reviews() const { return reviews_.table; }
  const StagingTable& events() const { return events_.table; }
  std::array<const StagingTable*, 3> tables() const {
    return {&businesses(), &reviews(), &events()};
  }

  absl::Status Finish() {
    for (Stream* stream : {&reviews_, &events_, &businesses_}) {
      // A new dataset needs all its tables, even the empty ones.
      if (first_import_ || stream->table.row_count() > 0) RETURN_IF_ERROR(Send(*stream));
    }
    RETURN_IF_ERROR(EndCopy());
    return ForEachTable(&StagingTable::Finish);
  }

  template <typename Step, typename... Arguments>
  absl::Status ForEachTable(Step step, const Arguments&... arguments) {
    for (Stream* stream : {&businesses_, &reviews_, &events_})
      RETURN_IF_ERROR((stream->table.*step)(arguments...));
    return absl::OkStatus();
  }

 private:
  struct Stream {
    StagingTable table;
    CopyWriter unsent;
  };

  absl::Status AddBusiness(const v1::Business& business, FieldSet given) override {
    return AddTo(businesses_, business, given);
  }
  absl::Status AddReview(const Review& review, FieldSet given) override {
    return AddTo(reviews_, review, given);
  }
  absl::Status AddEvent(const Event& event, FieldSet given) override {
    return AddTo(events_, event, given);
  }

  template <typename Record>
  absl::Status AddTo(Stream& stream, const Record& record, FieldSet given) {
    stream.table.WriteRow(record, given, stream.unsent);
    return stream.unsent.bytes().size() < kSendBytes ? absl::OkStatus() : Send(stream);
  }

  absl::Status Send(Stream& stream) {
    if (copying_ != &stream) {
      RETURN_IF_ERROR(EndCopy());
      ASSIGN_OR_RETURN(copy_, stream.table.BeginCopy());
      copying_ = &stream;
    }
    RETURN_IF_ERROR(copy_->Send(stream.unsent.bytes()));
    stream.unsent.Clear();
    return absl::OkStatus();
  }

  absl::Status EndCopy() {
    return std::exchange(copying_, nullptr) ? std::move(*copy_).Finish() : absl::OkStatus();
  }

  const bool first_import_;
  Stream businesses_;
  Stream reviews_;
  Stream events_;
  std::optional<CopyIn> copy_;
  const Stream* copying_ = nullptr;
};

absl::Status NothingToStore(const v1::ImportSummary& summary) {
  constexpr int kMostShown = 5;
  std::string message = "the import holds no businesses, reviews or events, so no dataset was made";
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

// The steps of one import, which all run in one transaction.
class Importer {
 public:
  Importer(Transaction& transaction, std::string name, int64_t batch,
           std::optional<int64_t> new_dataset_id, ImportRules rules)
      : transaction_(transaction),
        rules_(rules),
        name_(std::move(name)),
        batch_(batch),
        new_dataset_id_(new_dataset_id),
        staging_(transaction, batch, new_dataset_id) {}

  absl::StatusOr<v1::ImportSummary> Run(ReadRecords read, const Receipt& receipt) {
    ASSIGN_OR_RETURN(summary_, read(staging_));
    RETURN_IF_ERROR(staging_.Finish());
    if (rules_.snapshot) RETURN_IF_ERROR(BeginSnapshot());
    RETURN_IF_ERROR(HoldOffDeletion(transaction_, name_));
    RETURN_IF_ERROR(CatchUp());
    ASSIGN_OR_RETURN(const int64_t stray_reviews, CountOfUnknownBusinesses(staging_.reviews()));
    ASSIGN_OR_RETURN(const int64_t stray_events, CountOfUnknownBusinesses(staging_.events()));
    summary_.set_reviews_of_unknown_businesses(static_cast<int32_t>(stray_reviews));
    summary_.set_events_of_unknown_businesses(stray_events);
    if (!summary_.dry_run()) RETURN_IF_ERROR(TakeTurnWhenCaughtUp());
    RETURN_IF_ERROR(Count());
    if (rules_.snapshot && !is_new()) RETURN_IF_ERROR(CheckRemovals());
    const bool changed = std::ranges::any_of(
        staging_.tables(), [](const StagingTable* table) { return table->counts().changes() > 0; });
    if (!changed && is_new()) return NothingToStore(summary_);
    if (changed && !summary_.dry_run()) RETURN_IF_ERROR(Publish());
    SetTotals(dataset_.description, summary_);
    if (summary_.dry_run()) return summary_;
    RETURN_IF_ERROR(
        staging_.ForEachTable(is_new() ? &StagingTable::KeepAsOwn : &StagingTable::Drop));
    v1::ImportSummary kept = summary_;
    // These quote the files, and an erasure could not find them.
    kept.clear_bad_rows();
    kept.clear_bad_fields();
    RETURN_IF_ERROR(CommitWithAnswer(transaction_, receipt, kept));
    return summary_;
  }

  // The dataset's tables that the import has merged rows into.
  std::vector<std::string> GrownTables() const {
    std::vector<std::string> tables;
    if (is_new() || summary_.dry_run()) return tables;
    for (const StagingTable* staged : staging_.tables()) {
      if (staged->counts().changes() > 0) tables.push_back(staged->table().NameIn(dataset_.id));
    }
    return tables;
  }

 private:
  bool is_new() const { return !merged_; }

  absl::Status BeginSnapshot() {
    if (std::ranges::none_of(staging_.tables(), &StagingTable::row_count)) {
      return absl::InvalidArgumentError(
          "the snapshot holds no businesses, reviews or events, so nothing was changed; check "
          "that the files are complete");
    }
    return staging_.ForEachTable(&StagingTable::MergeAsSnapshot, summary_.bad_row_count() == 0);
  }

  // Refuses a snapshot that removes too much, and warns of what one leaves in place.
  absl::Status CheckRemovals() {
    if (summary_.bad_row_count() > 0) {
      summary_.add_warnings(
          "the snapshot removes nothing, because a skipped row may be that of a stored record; "
          "mend the bad rows, or leave them out of the files");
      return absl::OkStatus();
    }
    std::vector<std::string> large;
    for (const StagingTable* staged : staging_.tables()) {
      const SnapshotRemoval& removal = *staged->removal();
      large.insert(large.end(), removal.large_removals().begin(), removal.large_removals().end());
      if (removal.kept_without_id() == 0) continue;
      summary_.add_warnings(absl::StrCat(
          "the snapshot keeps the ", staged->table().kind, " that were added live with no id (",
          removal.kept_without_id(), "), as no file could name them"));
    }
    if (large.empty() || rules_.allow_large_removal) return absl::OkStatus();
    const std::string what = absl::StrJoin(large, " and ");
    if (summary_.dry_run()) {
      summary_.add_warnings(absl::StrCat("removing ", what, " needs --allow-large-removal"));
      return absl::OkStatus();
    }
    return absl::FailedPreconditionError(
        absl::StrCat("the snapshot would remove ", what,
                     ", so nothing was changed; check that the files are "
                     "complete, and if they are, pass --allow-large-removal"));
  }

  // Makes the import's rows right for the dataset as it is now. Another import may have created
  // the dataset since this one began.
  absl::Status CatchUp() {
    ASSIGN_OR_RETURN(std::optional<StoredDataset> found, FindDataset(transaction_, name_));
    if (found) {
      dataset_ = *std::move(found);
      merged_ = true;
      RETURN_IF_ERROR(PreferIndexes(transaction_));
      RETURN_IF_ERROR(staging_.ForEachTable(&StagingTable::MergeInto, dataset_));
      return transaction_.Run("SET LOCAL enable_seqscan = DEFAULT");
    }
    if (!new_dataset_id_) {
      return absl::AbortedError(absl::StrCat(
          "dataset \"", name_, "\" was deleted during the import, so nothing was stored"));
    }
    dataset_.id = *new_dataset_id_;
    dataset_.description.set_id(dataset_.id);
    dataset_.description.set_name(name_);
    return staging_.ForEachTable(&StagingTable::PrepareAsOwn);
  }

  // Takes the turn, and catches up for the last time. If that would hold up other writes for long,
  // it gives the turn back and catches up without it first.
  absl::Status TakeTurnWhenCaughtUp() {
    for (int tries = 1;; ++tries) {
      RETURN_IF_ERROR(transaction_.Run("SAVEPOINT turn"));
      RETURN_IF_ERROR(TakeTurn(transaction_, name_));
      ASSIGN_OR_RETURN(const bool much, HasMuchToRedo());
      if (!much || tries == kMostTriesForTurn) return CatchUp();
      RETURN_IF_ERROR(transaction_.Run("ROLLBACK TO turn"));
      RETURN_IF_ERROR(CatchUp());
    }
  }

  absl::StatusOr<bool> HasMuchToRedo() {
    ASSIGN_OR_RETURN(const std::optional<StoredDataset> found, FindDataset(transaction_, name_));
    if (!found) return false;
    RETURN_IF_ERROR(PreferIndexes(transaction_));
    int64_t rows = 0;
    for (const StagingTable* table : staging_.tables()) {
      ASSIGN_OR_RETURN(const int64_t more, table->RowsToRedo(*found, kMostRowsInTurn));
      rows += more;
    }
    return rows >= kMostRowsInTurn;
  }

  absl::StatusOr<int64_t> CountOfUnknownBusinesses(const StagingTable& table) {
    if (table.row_count() == 0) return 0;
    ASSIGN_OR_RETURN(const Rows unknown,
                     transaction_.Query(absl::Substitute(
                         R"(
        SELECT sum(records)::bigint
        FROM (SELECT business_id, count(*) AS records FROM $0 GROUP BY 1) AS named
        WHERE NOT EXISTS (SELECT FROM $1 AS live WHERE business_id = named.business_id OFFSET 0))",
                         table.name(), kBusinessTable.RowsAt(dataset_.newest()))));
    return unknown[0].Int64(0);
  }

  // Fills in what the import has done, and the totals that the dataset has with it.
  absl::Status Count() {
    const StagingTable::Counts& businesses = staging_.businesses().counts();
    const StagingTable::Counts& reviews = staging_.reviews().counts();
    const StagingTable::Counts& events = staging_.events().counts();
    summary_.set_businesses_written(businesses.written());
    summary_.set_reviews_written(reviews.written());
    summary_.set_events_written(events.written());
    summary_.set_businesses_removed(businesses.removed);
    summary_.set_reviews_removed(reviews.removed);
    summary_.set_events_removed(events.removed);
    summary_.set_reviews_taken_down(reviews.taken_down);
    summary_.set_reviews_of_erased_users(reviews.erased);
    summary_.set_events_of_erased_users(events.erased);
    summary_.set_duplicate_count(summary_.duplicate_count() + businesses.duplicates +
                                 reviews.duplicates + events.duplicates);
    v1::Dataset& totals = dataset_.description;
    totals.set_review_count(totals.review_count() + reviews.added - reviews.removed);
    totals.set_event_count(totals.event_count() + events.added - events.removed);
    if (businesses.changes() == 0) return absl::OkStatus();

    ASSIGN_OR_RETURN(
        const Rows counts,
        transaction_.Query(CountBusinessesSql(kBusinessTable.AllRowsAt(dataset_.newest()))));
    totals.set_business_count(counts[0].Int32(0));
    totals.set_restaurant_count(counts[0].Int32(1));
    totals.set_restaurants_with_hours(counts[0].Int32(2));
    ASSIGN_OR_RETURN(const int32_t ended, CountEndedVerdicts(transaction_, dataset_.id, batch_));
    summary_.set_verdicts_overridden(ended);
    return absl::OkStatus();
  }

  absl::Status Publish() {
    if (is_new()) {
      RETURN_IF_ERROR(transaction_.Run(
          "INSERT INTO datasets (id, name, event_count) OVERRIDING SYSTEM VALUE VALUES ($1, $2, 0)",
          dataset_.id, name_));
    }
    std::array<std::vector<std::string>, 3> files;
    for (const v1::FileDigest& file : summary_.files()) {
      files[0].push_back(file.name());
      files[1].push_back(absl::StrCat(file.size_bytes()));
      files[2].push_back(file.sha256());
    }
    RETURN_IF_ERROR(transaction_.Run(R"(
        INSERT INTO imported_files SELECT $1, ordinal, name, size, sha256
        FROM unnest($2::text[], $3::bigint[], $4::text[])
          WITH ORDINALITY AS file (name, size, sha256, ordinal))",
                                     batch_, files[0], files[1], files[2]));
    return AddRevision(transaction_, batch_, dataset_.description);
  }

  Transaction& transaction_;
  const ImportRules rules_;
  const std::string name_;
  const int64_t batch_;
  const std::optional<int64_t> new_dataset_id_;
  Staging staging_;
  v1::ImportSummary summary_;
  StoredDataset dataset_;
  bool merged_ = false;  // Whether the dataset exists, so that the rows go into its tables.
};

// If there is no such dataset, the id that it will have. Its tables can then be filled at once.
absl::StatusOr<std::optional<int64_t>> ReserveIdIfNew(Transaction& transaction,
                                                      const std::string& name) {
  ASSIGN_OR_RETURN(const Rows reserved, transaction.Query(R"(
      SELECT nextval(pg_get_serial_sequence('datasets', 'id'))
      WHERE NOT EXISTS (SELECT FROM datasets WHERE name = $1))",
                                                          name));
  if (reserved.empty()) return std::nullopt;
  // The disk then writes while rows still arrive, and the commit has little left to wait for.
  RETURN_IF_ERROR(transaction.Run("SET LOCAL backend_flush_after = '2MB'"));
  return reserved[0].Int64(0);
}

// Call it after the commit. ANALYZE takes a lock that two running imports could not both hold.
absl::Status AnalyzeAll(Database& database, const std::vector<std::string>& tables) {
  for (const std::string& table : tables) {
    ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
    RETURN_IF_ERROR(Analyze(transaction, table));
    RETURN_IF_ERROR(transaction.Commit());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::ImportSummary> Import(Database& database, const std::string& dataset,
                                         ReadRecords read, const Receipt& receipt,
                                         ImportRules rules) {
  RETURN_IF_ERROR(CheckName("dataset", dataset));
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kLongWrite));
  ASSIGN_OR_RETURN(const std::optional<int64_t> new_id, ReserveIdIfNew(transaction, dataset));
  ASSIGN_OR_RETURN(const int64_t batch, NewBatch(transaction));
  Importer importer(transaction, dataset, batch, new_id, rules);
  ASSIGN_OR_RETURN(v1::ImportSummary summary, importer.Run(read, receipt));
  // The import is stored whatever happens here, and autovacuum does the same a little later.
  AnalyzeAll(database, importer.GrownTables()).IgnoreError();
  return summary;
}

}  // namespace maitre::storage
