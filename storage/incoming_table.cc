#include "storage/incoming_table.h"

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "engine/records/status.h"

namespace maitre::storage {
namespace {

// "a.x, a.y" for the alias "a".
std::string ColumnsOf(absl::string_view alias, const RecordTable& table) {
  return absl::StrCat(alias, ".", absl::StrJoin(table.columns, absl::StrCat(", ", alias, ".")));
}

// Each column from `incoming` if it was given there or the record is new, and else from `known`.
std::string MergedColumns(const RecordTable& table) {
  return absl::StrJoin(table.columns, ", ", [&](std::string* sql, absl::string_view column) {
    absl::SubstituteAndAppend(sql, R"(
        CASE WHEN known.batch IS NULL OR incoming.given & (1::bigint << $1) <> 0
             THEN incoming.$0 ELSE known.$0 END)",
                              column, table.field_number(column));
  });
}

// Without statistics the planner may join two large tables row by row.
absl::Status Analyze(Transaction& transaction, absl::string_view table) {
  return transaction.Run(absl::StrCat("SET LOCAL default_statistics_target = 10; ANALYZE ", table,
                                      " (batch, replaces, business_id)"));
}

}  // namespace

IncomingTable::IncomingTable(const RecordTable& table, DatasetRevision before)
    : table_(table),
      before_(before),
      name_(is_first() ? table.NameIn(before.dataset_id)
                       : absl::StrCat("pg_temp.incoming_", table.kind)) {}

absl::Status IncomingTable::Create(Transaction& transaction) const {
  // The largest toast_tuple_target keeps any row that fits in a page in one piece.
  return transaction.Run(absl::Substitute(
      "CREATE TABLE $0 (LIKE $1_template INCLUDING STORAGE $2) WITH (toast_tuple_target = 8160) $3",
      name_, table_.kind, is_first() ? "" : ", given bigint", is_first() ? "" : "ON COMMIT DROP"));
}

absl::StatusOr<CopyIn> IncomingTable::BeginCopy(Transaction& transaction) const {
  return CopyIn::Begin(transaction,
                       absl::StrCat(name_, " (batch, ordinal, ", is_first() ? "" : "given, ",
                                    absl::StrJoin(table_.columns, ", "), ")"));
}

void IncomingTable::BeginRow(int64_t batch, int64_t ordinal, FieldSet given,
                             CopyWriter& row) const {
  row.BeginRow(static_cast<int16_t>((is_first() ? 2 : 3) + table_.columns.size()));
  row.Int64(batch);
  row.Int64(ordinal);
  if (!is_first()) row.Int64(static_cast<int64_t>(given.to_ullong()));
}

absl::StatusOr<IncomingTable::Outcome> IncomingTable::Merge(Transaction& transaction,
                                                            int64_t row_count) const {
  ASSIGN_OR_RETURN(const Outcome outcome,
                   is_first() ? Index(transaction, row_count) : InsertChanges(transaction));
  if (outcome.added + outcome.replaced > 0) {
    RETURN_IF_ERROR(Analyze(transaction, table_.NameIn(before_.dataset_id)));
  }
  return outcome;
}

absl::StatusOr<IncomingTable::Outcome> IncomingTable::Index(Transaction& transaction,
                                                            int64_t row_count) const {
  // Building the key finds out for free whether there are duplicates, and mostly there are none.
  const std::string add_key =
      absl::Substitute("ALTER TABLE $0 ADD PRIMARY KEY ($1, batch)", name_, table_.key);
  Outcome outcome;
  RETURN_IF_ERROR(transaction.Run("SAVEPOINT unindexed"));
  absl::Status keyed = transaction.Run(add_key);
  if (absl::IsAlreadyExists(keyed)) {
    RETURN_IF_ERROR(transaction.Run("ROLLBACK TO unindexed"));
    ASSIGN_OR_RETURN(outcome.duplicates, DropDuplicates(transaction));
    keyed = transaction.Run(add_key);
  }
  RETURN_IF_ERROR(keyed);
  outcome.added = row_count - outcome.duplicates;

  RETURN_IF_ERROR(transaction.Run(absl::Substitute(
      "RELEASE unindexed; CREATE INDEX ON $0 ($1) WHERE replaces IS NOT NULL", name_, table_.key)));
  // Every row meets the condition, so it only keeps this index from queries that do not ask for it.
  // On a small table the planner would otherwise scan all of it to look up each key.
  RETURN_IF_ERROR(
      transaction.Run(absl::Substitute("CREATE INDEX ON $0 (batch) WHERE ordinal > 0", name_)));
  if (table_.key != "business_id") {
    RETURN_IF_ERROR(transaction.Run(absl::Substitute("CREATE INDEX ON $0 (business_id)", name_)));
  }
  return outcome;
}

absl::StatusOr<IncomingTable::Outcome> IncomingTable::InsertChanges(
    Transaction& transaction) const {
  RETURN_IF_ERROR(Analyze(transaction, name_));
  ASSIGN_OR_RETURN(const int64_t duplicates, DropDuplicates(transaction));
  // Looking each key up by index takes time in proportion to the import, whatever the dataset's
  // size, and sorts or spills no text. The LIMIT and the settings hold the planner to that: it
  // would scan a small table for each key, though this very statement may make the table large.
  RETURN_IF_ERROR(transaction.Run("SET LOCAL enable_seqscan = off; SET LOCAL jit = off"));
  ASSIGN_OR_RETURN(const Rows counts,
                   transaction.Query(absl::Substitute(
                       R"(
      WITH written AS (
        INSERT INTO $0 (batch, ordinal, replaces, $1)
        SELECT incoming.batch, incoming.ordinal, known.batch, $2
        FROM $3 AS incoming LEFT JOIN LATERAL (
          SELECT * FROM $4 AS live WHERE live.$5 = incoming.$5 LIMIT 1) AS known ON true
        WHERE ($2) IS DISTINCT FROM ($6)
        RETURNING replaces)
      SELECT count(*) - count(replaces), count(replaces) FROM written)",
                       table_.NameIn(before_.dataset_id), absl::StrJoin(table_.columns, ", "),
                       MergedColumns(table_), name_, table_.RowsAt(before_), table_.key,
                       ColumnsOf("known", table_))));
  RETURN_IF_ERROR(transaction.Run("SET LOCAL enable_seqscan = DEFAULT"));
  return Outcome{counts[0].Int64(0), counts[0].Int64(1), duplicates};
}

absl::StatusOr<int64_t> IncomingTable::DropDuplicates(Transaction& transaction) const {
  ASSIGN_OR_RETURN(const Rows dropped, transaction.Query(absl::Substitute(R"(
      WITH repeated AS (SELECT $1, max(ordinal) AS last FROM $0 GROUP BY $1 HAVING count(*) > 1),
      dropped AS (
        DELETE FROM $0 AS incoming USING repeated
        WHERE incoming.$1 = repeated.$1 AND incoming.ordinal < repeated.last
        RETURNING 1)
      SELECT count(*) FROM dropped)",
                                                                          name_, table_.key)));
  return dropped[0].Int64(0);
}

}  // namespace maitre::storage
