#include "storage/writes/snapshot_removal.h"

#include "absl/strings/ascii.h"
#include "absl/strings/substitute.h"
#include "base/status.h"
#include "engine/records/record_sink.h"
#include "storage/writes/removal.h"

namespace maitre::storage {

std::string IsWrittenSinceSql(const RecordTable& table, absl::string_view alias, int64_t dataset_id,
                              int64_t batch) {
  // Batches are numbered as they begin. The array has the planner expect few keys, and so hash
  // them.
  return absl::Substitute(R"(
      $0.$1 IN (SELECT unnest(ARRAY(
        SELECT $1 FROM $2 WHERE batch > $3 AND ordinal > 0 AND written_live))))",
                          alias, table.key, table.NameIn(dataset_id), batch);
}

absl::StatusOr<int64_t> SnapshotRemoval::MarkAll(DatasetRevision at) {
  RETURN_IF_ERROR(transaction_.Run("SET LOCAL enable_seqscan = DEFAULT"));
  RETURN_IF_ERROR(FindHeldKinds());
  ASSIGN_OR_RETURN(const Marked marked,
                   Mark(at, table_.AllRowsAt(at), "$1::text[] IS NOT NULL", {}));
  kept_without_id_ = marked.kept_without_id;
  if (marked.markers > 0) RETURN_IF_ERROR(FindLargeRemovals(at));
  RETURN_IF_ERROR(PreferIndexes(transaction_));
  return marked.markers;
}

absl::StatusOr<int64_t> SnapshotRemoval::MarkAmong(DatasetRevision at, absl::string_view keys,
                                                   const std::vector<std::string>& values) {
  ASSIGN_OR_RETURN(
      const Marked marked,
      Mark(at, table_.RowsAt(at), absl::StrCat(table_.key, " = ANY (", keys, ")"), values));
  if (marked.markers > 0) RETURN_IF_ERROR(FindLargeRemovals(at));
  return marked.markers;
}

absl::string_view SnapshotRemoval::KindSql() const {
  return &table_ == &kEventTable ? "kind" : "''::text";
}

absl::Status SnapshotRemoval::FindHeldKinds() {
  if (&table_ == &kReviewTable) {
    held_kinds_ = {""};
    return absl::OkStatus();
  }
  const std::string query =
      &table_ == &kEventTable
          ? "SELECT DISTINCT kind FROM " + staged_
          : absl::Substitute("SELECT ''::text FROM $0 WHERE given & $1 <> 0 LIMIT 1", staged_,
                             1 << kWholeEntry);
  ASSIGN_OR_RETURN(const Rows kinds, transaction_.Query(query));
  for (const Row& kind : kinds) held_kinds_.push_back(kind.Text(0));
  return absl::OkStatus();
}

absl::StatusOr<SnapshotRemoval::Marked> SnapshotRemoval::Mark(
    DatasetRevision at, absl::string_view rows, absl::string_view condition,
    const std::vector<std::string>& values) {
  // Generated ids start with a tilde.
  const absl::string_view without_id =
      &table_ == &kBusinessTable ? "false" : "written_live IS TRUE AND key LIKE '~%'";
  // The OFFSET has each key looked up by index. The planner has no statistics on keys to choose a
  // join by.
  const std::string mark = absl::Substitute(
      R"(
      WITH lacking AS (
        SELECT *, $0 AS without_id FROM $1 AS stored
        WHERE $2 AND $3 = ANY ($$2::text[]) AND NOT (written_live IS TRUE AND batch > $4)
          AND NOT EXISTS (SELECT FROM $5 WHERE $6 = stored.$6 OFFSET 0)),
      markers AS ($7)
      SELECT count(*) FILTER (WHERE NOT without_id), count(*) FILTER (WHERE without_id)
      FROM lacking)",
      without_id, rows, condition, KindSql(), batch_, staged_, table_.key,
      InsertMarkersSql(table_, at.dataset_id, batch_, Origin::kImport,
                       "lacking WHERE NOT without_id"));
  ASSIGN_OR_RETURN(const Rows counts, transaction_.Query(mark, values, held_kinds_));
  return Marked{counts[0].Int64(0), counts[0].Int64(1)};
}

absl::Status SnapshotRemoval::FindLargeRemovals(DatasetRevision at) {
  // The records that stay are counted only until they match those that go, which is usually soon.
  const std::string query =
      absl::Substitute(R"(
      SELECT sort, going, staying
      FROM (SELECT $0 AS sort, count(*) AS going FROM $1
            WHERE batch = $2 AND ordinal > 0 AND removed GROUP BY 1) AS markers,
      LATERAL (SELECT count(*) AS staying FROM (
        SELECT FROM $3 AS stored WHERE $0 = sort AND (batch <> $2 OR replaces IS NOT NULL)
        LIMIT going) AS counted) AS rest
      WHERE going > staying ORDER BY sort)",
                       KindSql(), table_.NameIn(at.dataset_id), batch_, table_.RowsAt(at));
  ASSIGN_OR_RETURN(const Rows kinds, transaction_.Query(query));
  large_removals_.clear();
  for (const Row& row : kinds) {
    const std::string sort = absl::AsciiStrToLower(row.Text(0));
    large_removals_.push_back(absl::StrCat(row.Int64(1), " of the ", row.Int64(1) + row.Int64(2),
                                           " ", sort, sort.empty() ? "" : " ", table_.kind));
  }
  return absl::OkStatus();
}

}  // namespace maitre::storage
