#include "storage/retention/revisions.h"

#include <optional>

#include "absl/strings/substitute.h"
#include "base/status.h"
#include "storage/datasets/datasets.h"
#include "storage/datasets/record_tables.h"
#include "storage/operations/operations.h"
#include "storage/retention/policy.h"
#include "storage/writes/turns.h"

namespace maitre::storage {
namespace {

using Report = v1::PruneResponse::OfDataset;
using Texts = std::vector<std::string>;

// A step of this many revisions or keys holds the turn for a few hundredths of a second.
constexpr int kMostInStep = 500;

// The revisions of the dataset $1 that come before $2, and are not pruned yet.
constexpr absl::string_view kOlder =
    "revisions WHERE dataset_id = $1 AND NOT pruned AND revision < $2";

// A condition on those revisions: an unfinished operation uses it, or a model that `stays` was
// trained on it. The check of a retraining and the evaluation of a stored model read that revision.
std::string NeededSql(absl::string_view stays) {
  return absl::Substitute(R"(
      revision = ANY (ARRAY(
        SELECT revision FROM models WHERE dataset_id = $$1 AND $0
        UNION SELECT revision FROM operations WHERE dataset_id = $$1 AND end_time IS NULL)))",
                          stays);
}

// Clauses for a WITH, which judge the rows that have the keys $1. The revisions from $2 on are
// kept, and so are those in $3. `kept` has the rows that stay, each with the batch of the row
// that it must then hide, and `going` has the others. A marker stays if it hides a row that does.
std::string JudgeRowsSql(const RecordTable& table, int64_t dataset_id) {
  // While a business has a verdict, imports must still recognise the hours that it once had. The
  // marker of a removed business carries its verdict until it comes back. See verdicts.h.
  const absl::string_view serves_verdict = &table != &kBusinessTable ? "false" : R"(
      CASE WHEN removed
        THEN lead(revision) OVER history IS NULL AND bool_or(verdict <> '') OVER history
        ELSE first_value(verdict) OVER (PARTITION BY business_id ORDER BY revision DESC) <> ''
          AND revision = max(revision) OVER (
            PARTITION BY business_id, hours, never_open, removed) END)";
  return absl::Substitute(R"(
      versions AS (
        SELECT $1 AS key, batch, removed IS TRUE AS is_marker, revision,
               lead(revision) OVER history AS hidden_at, $2 AS serves_verdict
        FROM $0 AS stored,
          LATERAL (SELECT revision FROM revisions WHERE batch = stored.batch OFFSET 0) AS written
        WHERE $1 = ANY ($$1) WINDOW history AS (PARTITION BY $1 ORDER BY revision)),
      judged AS (
        SELECT *, NOT is_marker AND (serves_verdict OR hidden_at IS NULL OR hidden_at > $$2 OR EXISTS (
          SELECT FROM unnest($$3::integer[]) AS spared
          WHERE spared >= revision AND spared < hidden_at)) AS is_needed
        FROM versions),
      linked AS (
        SELECT *, lag(CASE WHEN is_needed THEN batch END)
                    OVER (PARTITION BY key ORDER BY revision) AS hides
        FROM judged WHERE is_needed OR is_marker),
      kept AS (
        SELECT key, batch, hides FROM linked
        WHERE is_needed OR hides IS NOT NULL OR serves_verdict),
      going AS (
        SELECT key, batch, is_marker FROM judged
        WHERE (key, batch) NOT IN (SELECT key, batch FROM kept)))",
                          table.NameIn(dataset_id), table.key, serves_verdict);
}

// Counts the records that are `going`, and changes nothing.
constexpr absl::string_view kCountGoing = " SELECT count(*) FROM going WHERE NOT is_marker";

// Clauses that follow those of JudgeRowsSql. They carry out the judgement, and give the count of
// records and the batches of the rows that went. Naming the keys again keeps the joins from reading
// the whole table.
std::string SweepRowsSql(const RecordTable& table, int64_t dataset_id) {
  return absl::Substitute(R"(,
      deleted AS (
        DELETE FROM $0 AS stored USING going
        WHERE stored.$1 = ANY ($$1) AND stored.$1 = going.key AND stored.batch = going.batch),
      relinked AS (
        UPDATE $0 AS stored SET replaces = hides FROM kept
        WHERE stored.$1 = ANY ($$1) AND stored.$1 = kept.key AND stored.batch = kept.batch
          AND replaces IS DISTINCT FROM hides)
      SELECT count(*) FILTER (WHERE NOT is_marker), array_agg(DISTINCT batch) FROM going)",
                          table.NameIn(dataset_id), table.key);
}

// The pruning of one dataset, or a dry run of it.
class Pruning {
 public:
  Pruning(Database& database, const std::string& dataset, bool dry_run)
      : database_(database), dry_run_(dry_run) {
    report_.set_name(dataset);
  }

  absl::StatusOr<Report> Run(const v1::RetentionPolicy& policy, const Texts& going) {
    RETURN_IF_ERROR(FindOldestKept(policy));
    absl::Status status = dry_run_ ? Preview(going) : Mark();
    if (status.ok() && (unswept_prunings_ > 0 || report_.revisions_pruned() > 0)) status = Sweep();
    if (!status.ok() && !report_.interrupted()) return status;
    return report_;
  }

 private:
  absl::Status FindOldestKept(const v1::RetentionPolicy& policy) {
    // The revision before the first recent one was still the newest when `keep_for` began.
    constexpr char kFind[] = R"(
        SELECT id, least(by_count, by_age), (
          SELECT count(*) FROM revisions
          WHERE dataset_id = id AND NOT pruned AND revision >= by_age AND revision < by_count)
        FROM datasets, LATERAL (
          SELECT revision - $2 + 1 AS by_count, coalesce((
            SELECT revision - 1 FROM revisions
            WHERE dataset_id = id AND NOT pruned AND create_time > now() - $3 * interval '1s'
            ORDER BY revision LIMIT 1), revision) AS by_age) AS oldest
        WHERE name = $1)";
    ASSIGN_OR_RETURN(const Rows rows, database_.Read(kFind, report_.name(), policy.revisions(),
                                                     absl::ToDoubleSeconds(KeepFor(policy))));
    if (rows.empty()) return NoSuchDataset(report_.name());
    dataset_id_ = rows[0].Int64(0);
    oldest_kept_ = rows[0].Int32(1);
    report_.set_recent_revisions(rows[0].Int32(2));
    return absl::OkStatus();
  }

  // Fails, and notes that in the report, if an import is merging.
  absl::StatusOr<Transaction> BeginStep() {
    ASSIGN_OR_RETURN(Transaction transaction,
                     database_.Begin(dry_run_ ? Access::kRead : Access::kWrite));
    if (!dry_run_) {
      ASSIGN_OR_RETURN(const bool taken, TakeTurnToPrune(transaction, report_.name()));
      report_.set_interrupted(!taken);
      if (!taken) return absl::AbortedError("an import is merging");
    }
    ASSIGN_OR_RETURN(const std::optional<StoredDataset> dataset,
                     FindDataset(transaction, report_.name()));
    if (!dataset || dataset->id != dataset_id_) return NoSuchDataset(report_.name());
    RETURN_IF_ERROR(PreferIndexes(transaction));
    return transaction;
  }

  // Counts the revisions that Mark would mark.
  absl::Status Preview(const Texts& going) {
    ASSIGN_OR_RETURN(Transaction transaction, BeginStep());
    const std::string needed = NeededSql("name || '@' || version <> ALL ($3)");
    ASSIGN_OR_RETURN(const Rows count, transaction.Query(absl::StrCat("SELECT count(*) FROM ",
                                                                      kOlder, " AND NOT ", needed),
                                                         dataset_id_, oldest_kept_, going));
    report_.set_revisions_pruned(count[0].Int32(0));
    return ReadWhatIsLeft(transaction, needed, going);
  }

  absl::Status Mark() {
    const std::string mark = absl::Substitute(R"(
        WITH marked AS (
          UPDATE revisions SET pruned = true WHERE batch = ANY (ARRAY(
            SELECT batch FROM $0 AND NOT $1 ORDER BY revision LIMIT $2))
          RETURNING batch),
        files AS (DELETE FROM imported_files WHERE batch = ANY (ARRAY(SELECT batch FROM marked))),
        noted AS (
          UPDATE datasets SET unswept_prunings = unswept_prunings + 1
          WHERE id = $$1 AND EXISTS (SELECT FROM marked))
        SELECT count(*), array_agg(batch) FROM marked)",
                                              kOlder, NeededSql("true"), kMostInStep);
    for (bool more = true; more;) {
      ASSIGN_OR_RETURN(Transaction transaction, BeginStep());
      RETURN_IF_ERROR(HoldBackNewOperations(transaction));
      ASSIGN_OR_RETURN(const Rows marked, transaction.Query(mark, dataset_id_, oldest_kept_));
      RETURN_IF_ERROR(DeleteEmptyRevisions(transaction, marked[0], 1));
      more = marked[0].Int32(0) == kMostInStep;
      if (!more) RETURN_IF_ERROR(ReadWhatIsLeft(transaction, "true"));
      RETURN_IF_ERROR(transaction.Commit());
      report_.set_revisions_pruned(report_.revisions_pruned() + marked[0].Int32(0));
    }
    return absl::OkStatus();
  }

  // Notes which older revisions stay, and whether there is sweeping to do. The values of
  // `condition` start at $3.
  absl::Status ReadWhatIsLeft(Transaction& transaction, absl::string_view condition,
                              const auto&... values) {
    ASSIGN_OR_RETURN(const Rows spared,
                     transaction.Query(absl::StrCat("SELECT revision FROM ", kOlder, " AND ",
                                                    condition, " ORDER BY revision"),
                                       dataset_id_, oldest_kept_, values...));
    for (const Row& row : spared) report_.add_spared_revisions(row.Int32(0));
    ASSIGN_OR_RETURN(
        const Rows unswept,
        transaction.Query("SELECT unswept_prunings FROM datasets WHERE id = $1", dataset_id_));
    unswept_prunings_ = unswept[0].Int32(0);
    return absl::OkStatus();
  }

  absl::Status Sweep() {
    for (const RecordTable* table : {&kBusinessTable, &kReviewTable, &kEventTable}) {
      for (std::optional<std::string> after = ""; after;) {
        ASSIGN_OR_RETURN(after, SweepNextKeys(*table, *after));
      }
    }
    if (dry_run_) return absl::OkStatus();
    // If another server has marked more revisions meanwhile, they still need their sweep.
    ASSIGN_OR_RETURN(Transaction transaction, BeginStep());
    RETURN_IF_ERROR(transaction.Run(
        "UPDATE datasets SET unswept_prunings = 0 WHERE id = $1 AND unswept_prunings = $2",
        dataset_id_, unswept_prunings_));
    return transaction.Commit();
  }

  // Only a record that has been changed or removed can have rows to spare. Returns the last key
  // that it swept, or nothing at the table's end.
  absl::StatusOr<std::optional<std::string>> SweepNextKeys(const RecordTable& table,
                                                           const std::string& after) {
    ASSIGN_OR_RETURN(Transaction transaction, BeginStep());
    const std::string next_keys = absl::Substitute(
        "SELECT $1 FROM $0 WHERE replaces IS NOT NULL AND $1 > $$1 ORDER BY $1 LIMIT $2",
        table.NameIn(dataset_id_), table.key, kMostInStep);
    ASSIGN_OR_RETURN(const Rows rows, transaction.Query(next_keys, after));
    if (rows.empty()) return std::nullopt;
    Texts keys;
    for (const Row& row : rows) keys.push_back(row.Text(0));
    Texts spared;
    for (const int32_t revision : report_.spared_revisions())
      spared.push_back(absl::StrCat(revision));

    const std::string sweep =
        absl::StrCat("WITH ", JudgeRowsSql(table, dataset_id_),
                     dry_run_ ? std::string(kCountGoing) : SweepRowsSql(table, dataset_id_));
    ASSIGN_OR_RETURN(const Rows swept, transaction.Query(sweep, keys, oldest_kept_, spared));
    if (!dry_run_) RETURN_IF_ERROR(DeleteEmptyRevisions(transaction, swept[0], 1));
    RETURN_IF_ERROR(transaction.Commit());
    report_.set_records_deleted(report_.records_deleted() + swept[0].Int64(0));
    return keys.back();
  }

  // Deletes the pruned revisions that have no rows left, among the batches in an array column.
  absl::Status DeleteEmptyRevisions(Transaction& transaction, const Row& row, int column) const {
    if (row.IsNull(column)) return absl::OkStatus();
    std::string sql = "DELETE FROM revisions WHERE batch = ANY ($1) AND pruned";
    for (const RecordTable* table : {&kBusinessTable, &kReviewTable, &kEventTable}) {
      absl::SubstituteAndAppend(&sql, R"(
          AND NOT EXISTS (SELECT FROM $0 WHERE batch = revisions.batch AND ordinal > 0 OFFSET 0))",
                                table->NameIn(dataset_id_));
    }
    return transaction.Run(sql, row.Text(column));
  }

  Database& database_;
  const bool dry_run_;
  int64_t dataset_id_ = 0;
  int32_t oldest_kept_ = 0;  // The policy keeps every revision from this one on.
  int32_t unswept_prunings_ = 0;
  Report report_;
};

}  // namespace

absl::StatusOr<Report> PruneRevisions(Database& database, const std::string& dataset,
                                      const v1::RetentionPolicy& policy) {
  return Pruning(database, dataset, /*dry_run=*/false).Run(policy, {});
}

absl::StatusOr<Report> PreviewPruning(Database& database, const std::string& dataset,
                                      const v1::RetentionPolicy& policy, const Texts& going) {
  return Pruning(database, dataset, /*dry_run=*/true).Run(policy, going);
}

}  // namespace maitre::storage
