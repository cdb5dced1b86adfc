#include "storage/scan.h"

#include <libpq-fe.h>

#include <algorithm>
#include <utility>

#include "absl/strings/substitute.h"
#include "engine/records/status.h"
#include "storage/share_out.h"

namespace maitre::storage {
namespace {

// 8 MB, which take about as long to read as a connection takes to open.
constexpr int64_t kFewestPagesEach = 1000;
// Before version 14, PostgreSQL would read the whole table for each stretch.
constexpr int kFirstToScanStretches = 140000;

// A transaction that sees what an exported snapshot does. It must not wait for the table: a
// deletion ahead of it would itself be waiting for the exporter.
absl::StatusOr<Transaction> Join(Database& database, const std::string& snapshot,
                                 const std::string& table) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kSpareRead));
  RETURN_IF_ERROR(transaction.Run(absl::Substitute(
      "SET TRANSACTION SNAPSHOT '$0'; LOCK $1 IN ACCESS SHARE MODE NOWAIT", snapshot, table)));
  return transaction;
}

}  // namespace

absl::Status Scan(Database& database, Transaction transaction, const std::string& table,
                  ReadStretch read) {
  // The lock keeps each row in its place.
  RETURN_IF_ERROR(transaction.Run(absl::StrCat("LOCK ", table, " IN ACCESS SHARE MODE")));
  ASSIGN_OR_RETURN(const Rows about, transaction.Query(R"(
      SELECT pg_relation_size($1::regclass) / current_setting('block_size')::int,
             pg_export_snapshot())",
                                                       table));
  const int64_t pages = about[0].Int64(0);
  const int64_t stretches =
      std::clamp<int64_t>(pages / kFewestPagesEach, 1, database.bulk_connections());
  if (stretches == 1 || PQserverVersion(transaction.raw()) < kFirstToScanStretches)
    return read(transaction, "true");

  // Pages that are added from now on hold no row that the snapshot sees.
  return ShareOut(
      database, stretches, std::move(transaction),
      [&, snapshot = about[0].Text(1)] { return Join(database, snapshot, table); },
      [&](Transaction& reader, int64_t i) {
        return read(reader, absl::Substitute("ctid >= '($0,0)' AND ctid < '($1,0)'",
                                             pages * i / stretches, pages * (i + 1) / stretches));
      });
}

}  // namespace maitre::storage
