#include "storage/writes/staging_table.h"

#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "base/status.h"
#include "storage/writes/tombstones.h"
#include "storage/writes/verdicts.h"

namespace maitre::storage {
namespace {

// A condition that always holds. It uses $1, as the conditions that choose among keys do.
constexpr absl::string_view kEveryRow = "$1::text[] IS NOT NULL";

// "a.x, a.y" for the alias "a".
std::string ColumnsOf(absl::string_view alias, const RecordTable& table) {
  return absl::StrCat(alias, ".", absl::StrJoin(table.columns, absl::StrCat(", ", alias, ".")));
}

// The attributes that the business `known` has once `incoming` is merged into it. Most rows of a
// repeated import are unchanged, and are spared the work.
std::string MergedAttributes() {
  return absl::Substitute(R"(
      CASE WHEN known.batch IS NULL OR taken.fields & (1::bigint << $0) <> 0
             OR known.attributes IN ('{}', incoming.attributes) THEN incoming.attributes
           WHEN taken.fields & (1::bigint << $1) = 0 THEN known.attributes
           ELSE ARRAY(
             SELECT part
             FROM jsonb_each_text(jsonb_object(known.attributes) - incoming.removed_attributes
                                  || jsonb_object(incoming.attributes)) AS merged (name, value),
               LATERAL (VALUES (1, merged.name), (2, merged.value)) AS parts (place, part)
             ORDER BY merged.name COLLATE "C", place) END)",
                          kWholeEntry, int{v1::Business::kAttributesFieldNumber});
}

// Each column from `incoming` if its field is taken or the record is new, and else from `known`.
std::string MergedColumns(const RecordTable& table) {
  return absl::StrJoin(table.columns, ", ", [&](std::string* sql, absl::string_view column) {
    if (column == "attributes") return absl::StrAppend(sql, MergedAttributes());
    absl::SubstituteAndAppend(sql, R"(
        CASE WHEN known.batch IS NULL OR taken.fields & (1::bigint << $1) <> 0
             THEN incoming.$0 ELSE known.$0 END)",
                              column, table.FieldNumber(column));
  });
}

// A query for the stored record of the row `incoming`, with the batch of the row to replace as
// `hidden`. A removed business that had a verdict is known by its marker, so that it comes back
// with that verdict.
std::string KnownRecordSql(const RecordTable& table, DatasetRevision at) {
  std::string current =
      absl::Substitute("SELECT batch AS hidden, * FROM $0 AS live WHERE live.$1 = incoming.$1",
                       table.RowsAt(at), table.key);
  if (&table != &kBusinessTable) return current;
  return absl::Substitute(R"($0 UNION ALL
      SELECT NULL, * FROM (
        SELECT ctid, * FROM $1 WHERE business_id = incoming.business_id AND removed
        ORDER BY batch DESC LIMIT 1) AS marker
      WHERE verdict <> '')",
                          current, table.NameIn(at.dataset_id));
}

// An ORDER BY for the rows `incoming` of a staging table. In the order of a file, nearly every row
// of a large import would evict a page from each of two indexes. So the rows go in by ranges of
// keys, and by business within each range.
std::string InsertionOrderSql(const RecordTable& table, absl::string_view staged) {
  // So many keys fill about 8 MB of the index, a quarter of the private PostgreSQL's buffers.
  constexpr int kKeysInRange = 100'000;
  return absl::Substitute(R"(
      ORDER BY width_bucket(incoming.$0, ARRAY(
        SELECT $0 FROM (SELECT $0, row_number() OVER (ORDER BY $0) AS place FROM $1) AS numbered
        WHERE place % $2 = 0)), incoming.business_id)",
                          table.key, staged, kKeysInRange);
}

}  // namespace

StagingTable::StagingTable(Transaction& transaction, const RecordTable& table, int64_t batch,
                           std::optional<int64_t> new_dataset_id)
    : transaction_(transaction),
      table_(table),
      batch_(batch),
      first_import_(new_dataset_id),
      name_(new_dataset_id ? table.NameIn(*new_dataset_id)
                           : absl::StrCat("staged_", table.kind, "_", batch)) {}

void StagingTable::BeginRow(FieldSet given, CopyWriter& row) {
  row.BeginRow(static_cast<int16_t>(3 + of_businesses() + table_.columns.size()));
  row.Int64(batch_);
  row.Int64(++row_count_);
  row.Int64(static_cast<int64_t>(given.to_ullong()));
}

void StagingTable::WriteRemovedAttributes(const v1::Business& business, CopyWriter& row) {
  std::vector<absl::string_view> names;
  for (const auto& [name, value] : business.attributes()) {
    if (value.empty()) names.push_back(name);
  }
  row.TextArray(names);
}

absl::StatusOr<CopyIn> StagingTable::BeginCopy() {
  if (!std::exchange(created_, true)) {
    // It is not a temporary table, as those need a right that hosted databases often withhold. The
    // largest toast_tuple_target keeps any row that fits in a page in one piece. A publication of
    // all tables refuses to delete from a table with no key, unless it has a replica identity.
    std::string create = absl::Substitute(R"(
        CREATE $2 TABLE $0 (LIKE $1_template INCLUDING STORAGE, given bigint)
        WITH (toast_tuple_target = 8160);
        ALTER TABLE $0 REPLICA IDENTITY FULL)",
                                          name_, table_.kind, first_import_ ? "" : "UNLOGGED");
    for (const absl::string_view column : table_.personal_columns)
      absl::StrAppend(&create, ", ALTER ", column, " SET STATISTICS 0");
    if (of_businesses()) create += ", ADD removed_attributes text[]";
    RETURN_IF_ERROR(transaction_.Run(create));
  }
  return CopyIn::Begin(transaction_,
                       absl::StrCat(name_, " (batch, ordinal, given, ",
                                    of_businesses() ? "removed_attributes, " : "",
                                    absl::StrJoin(table_.columns, ", "), ")"),
                       CopyIn::kNewTable);
}

absl::Status StagingTable::Finish() {
  if (!created_) return absl::OkStatus();
  // Building the key finds out for free whether there are duplicates, and mostly there are none.
  const std::string add_key =
      absl::Substitute("ALTER TABLE $0 ADD PRIMARY KEY ($1, batch)", name_, table_.key);
  RETURN_IF_ERROR(transaction_.Run("SAVEPOINT unindexed"));
  absl::Status keyed = transaction_.Run(add_key);
  if (absl::IsAlreadyExists(keyed)) {
    RETURN_IF_ERROR(transaction_.Run("ROLLBACK TO unindexed"));
    ASSIGN_OR_RETURN(const Rows dropped, transaction_.Query(absl::Substitute(R"(
        WITH repeated AS (SELECT $1, max(ordinal) AS last FROM $0 GROUP BY $1 HAVING count(*) > 1),
        dropped AS (
          DELETE FROM $0 AS incoming USING repeated
          WHERE incoming.$1 = repeated.$1 AND incoming.ordinal < repeated.last
          RETURNING 1)
        SELECT count(*) FROM dropped)",
                                                                             name_, table_.key)));
    counts_.duplicates = dropped[0].Int64(0);
    keyed = transaction_.Run(add_key);
  }
  RETURN_IF_ERROR(keyed);
  RETURN_IF_ERROR(transaction_.Run("RELEASE unindexed"));
  // An empty table is better off with no statistics than with those of an empty table.
  return row_count_ > 0 ? Analyze(transaction_, name_) : absl::OkStatus();
}

absl::Status StagingTable::PrepareAsOwn() {
  if (std::exchange(prepared_, true)) return absl::OkStatus();
  counts_.added = row_count_ - counts_.duplicates;
  // Every row has an ordinal above 0, so that condition only keeps its index from queries that do
  // not ask for it. On a small table the planner would otherwise scan all of it to look up each
  // key.
  RETURN_IF_ERROR(transaction_.Run(absl::Substitute(R"(
      CREATE INDEX ON $0 ($1) WHERE replaces IS NOT NULL;
      CREATE INDEX ON $0 (batch) WHERE ordinal > 0)",
                                                    name_, table_.key)));
  if (table_.key == "business_id") return absl::OkStatus();
  return transaction_.Run(absl::Substitute("CREATE INDEX ON $0 (business_id)", name_));
}

absl::Status StagingTable::KeepAsOwn() {
  return transaction_.Run(absl::Substitute("ALTER TABLE $0 DROP given, $1 REPLICA IDENTITY DEFAULT",
                                           name_,
                                           of_businesses() ? "DROP removed_attributes," : ""));
}

absl::Status StagingTable::MergeAsSnapshot(bool removes) {
  snapshot_ = true;
  if (removes) removal_.emplace(transaction_, table_, name_, batch_);
  return absl::OkStatus();
}

absl::Status StagingTable::MergeInto(const StoredDataset& dataset) {
  if (row_count_ == 0) return absl::OkStatus();
  RETURN_IF_ERROR(merged_into_ ? MergeTouched(dataset) : MergeAll(dataset));
  merged_into_ = dataset;
  return absl::OkStatus();
}

absl::StatusOr<int64_t> StagingTable::RowsToRedo(const StoredDataset& dataset,
                                                 int64_t enough) const {
  if (row_count_ == 0 || !merged_into_) return row_count_;
  ASSIGN_OR_RETURN(
      const Rows since,
      transaction_.Query(absl::Substitute(
          "SELECT count(*) FROM (SELECT FROM $0 AS written LIMIT $1) AS counted",
          table_.RowsWrittenAfter(merged_into_->newest().revision, dataset.newest()), enough)));
  return since[0].Int64(0) + (HasErasedSince(dataset) ? counts_.changes() : 0);
}

bool StagingTable::HasErasedSince(const StoredDataset& dataset) const {
  return !of_businesses() && dataset.erasure_count != merged_into_->erasure_count;
}

absl::Status StagingTable::Drop() {
  return created_ ? transaction_.Run(absl::StrCat("DROP TABLE ", name_)) : absl::OkStatus();
}

absl::Status StagingTable::MergeAll(const StoredDataset& dataset) {
  counts_.added = 0;
  if (of_businesses()) {
    // The verdicts in an export are restored only in a new dataset.
    RETURN_IF_ERROR(transaction_.Run(
        absl::Substitute("UPDATE $0 SET verdict = '' WHERE verdict <> ''", name_)));
  }
  if (dataset.erasure_count > 0 && !of_businesses())
    RETURN_IF_ERROR(DropErased(dataset.id, kEveryRow, {}));
  // With this much memory, the changes of a large import are sorted in one pass over the disk.
  RETURN_IF_ERROR(transaction_.Run("SET LOCAL work_mem = '32MB'"));
  RETURN_IF_ERROR(InsertChanges(dataset.newest(), kEveryRow, {}, InsertionOrderSql(table_, name_)));
  if (removal_) {
    ASSIGN_OR_RETURN(counts_.removed, removal_->MarkAll(dataset.newest()));
  }
  return absl::OkStatus();
}

absl::Status StagingTable::MergeTouched(const StoredDataset& dataset) {
  std::vector<std::string> withdrawn;
  if (HasErasedSince(dataset)) {
    // The merged row may itself be kept out now, or the row that it replaces may be gone.
    const std::string is_affected =
        absl::Substitute(R"(
        ordinal > 0 AND ($0 OR $1 OR replaces IS NOT NULL AND NOT EXISTS (
          SELECT FROM $2 WHERE key = merged.key AND batch = merged.replaces OFFSET 0)))",
                         IsErasedSql(table_, "merged", dataset.id),
                         IsTakenDownSql(table_, "merged", dataset.id), table_.NameIn(dataset.id));
    ASSIGN_OR_RETURN(withdrawn, Withdraw(dataset.id, is_affected));
  } else if (dataset.newest() == merged_into_->newest()) {
    return absl::OkStatus();
  }
  // As an array, the keys are looked up one by one, whatever the planner expects of them.
  const std::string written_since =
      absl::Substitute("ARRAY(SELECT $0 FROM $1 AS since)", table_.key,
                       table_.RowsWrittenAfter(merged_into_->newest().revision, dataset.newest()));
  RETURN_IF_ERROR(
      Withdraw(dataset.id, absl::StrCat(table_.key, " = ANY (", written_since, ")")).status());

  const std::string touched = absl::StrCat(written_since, " || $1::text[]");
  const std::string is_touched = absl::StrCat("incoming.", table_.key, " = ANY (", touched, ")");
  if (dataset.erasure_count > 0 && !of_businesses())
    RETURN_IF_ERROR(DropErased(dataset.id, is_touched, withdrawn));
  RETURN_IF_ERROR(InsertChanges(dataset.newest(), is_touched, withdrawn, ""));
  if (removal_) {
    ASSIGN_OR_RETURN(const int64_t more, removal_->MarkAmong(dataset.newest(), touched, withdrawn));
    counts_.removed += more;
  }
  return absl::OkStatus();
}

absl::Status StagingTable::DropErased(int64_t dataset_id, absl::string_view condition,
                                      const std::vector<std::string>& keys) {
  const std::string drop =
      absl::Substitute(R"(
      WITH dropped AS (
        DELETE FROM $0 AS incoming WHERE $1 AND ($2 OR $3) RETURNING $2 AS is_erased)
      SELECT count(*) FILTER (WHERE is_erased), count(*) FILTER (WHERE NOT is_erased) FROM dropped)",
                       name_, condition, IsErasedSql(table_, "incoming", dataset_id),
                       IsTakenDownSql(table_, "incoming", dataset_id));
  ASSIGN_OR_RETURN(const Rows dropped, transaction_.Query(drop, keys));
  counts_.erased += dropped[0].Int64(0);
  counts_.taken_down += dropped[0].Int64(1);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> StagingTable::Withdraw(int64_t dataset_id,
                                                                absl::string_view condition) {
  ASSIGN_OR_RETURN(
      const Rows rows,
      transaction_.Query(absl::Substitute(
          "DELETE FROM $0 AS merged WHERE batch = $1 AND $2 RETURNING $3, removed, replaces",
          table_.NameIn(dataset_id), batch_, condition, table_.key)));
  std::vector<std::string> keys;
  for (const Row& row : rows) {
    keys.push_back(row.Text(0));
    int64_t& written = row.IsNull(2) ? counts_.added : counts_.replaced;
    --(row.Bool(1) ? counts_.removed : written);
  }
  return keys;
}

absl::Status StagingTable::InsertChanges(DatasetRevision at, absl::string_view condition,
                                         const std::vector<std::string>& keys,
                                         absl::string_view order) {
  const std::string taken_fields =
      of_businesses() ? ChangeableFieldsSql(at.dataset_id) : "incoming.given";
  std::string chosen(condition);
  if (snapshot_) {
    absl::StrAppend(&chosen, " AND NOT ",
                    IsWrittenSinceSql(table_, "incoming", at.dataset_id, batch_));
  }
  // Looking each key up by index takes time in proportion to the import, whatever the dataset's
  // size, and only the changed rows are sorted. The LIMIT holds the planner to that, and the OFFSET
  // has it work out the fields once for each row.
  const std::string insert = absl::Substitute(
      R"(
      WITH written AS (
        INSERT INTO $0 (batch, ordinal, replaces, $1)
        SELECT incoming.batch, incoming.ordinal, known.hidden, $2
        FROM $3 AS incoming
        LEFT JOIN LATERAL ($4 LIMIT 1) AS known ON true,
        LATERAL (SELECT $6 AS fields OFFSET 0) AS taken
        WHERE $7 AND (known.hidden IS NULL OR ($2) IS DISTINCT FROM ($5)) $8
        RETURNING replaces)
      SELECT count(*) - count(replaces), count(replaces) FROM written)",
      table_.NameIn(at.dataset_id), absl::StrJoin(table_.columns, ", "), MergedColumns(table_),
      name_, KnownRecordSql(table_, at), ColumnsOf("known", table_), taken_fields, chosen, order);
  ASSIGN_OR_RETURN(const Rows written, transaction_.Query(insert, keys));
  counts_.added += written[0].Int64(0);
  counts_.replaced += written[0].Int64(1);
  return absl::OkStatus();
}

absl::Status Analyze(Transaction& transaction, absl::string_view table) {
  return transaction.Run(
      absl::StrCat("SET LOCAL default_statistics_target = 10; ANALYZE (SKIP_LOCKED) ", table,
                   " (batch, replaces, removed, business_id)"));
}

}  // namespace maitre::storage
