#include "storage/scan.h"

#include <libpq-fe.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <utility>
#include <vector>

#include "absl/strings/substitute.h"
#include "engine/records/status.h"
#include "storage/interruption.h"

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
      std::clamp<int64_t>(pages / kFewestPagesEach, 1, database.scan_connections());
  if (stretches == 1 || PQserverVersion(transaction.raw()) < kFirstToScanStretches)
    return read(transaction, "true");

  // Pages that are added from now on hold no row that the snapshot sees.
  std::atomic<int64_t> next = 0;
  const auto read_some = [&](Transaction reader) -> absl::Status {
    for (int64_t i = next++; i < stretches; i = next++) {
      RETURN_IF_ERROR(
          read(reader, absl::Substitute("ctid >= '($0,0)' AND ctid < '($1,0)'",
                                        pages * i / stretches, pages * (i + 1) / stretches)));
    }
    return absl::OkStatus();
  };
  const auto help = [&, snapshot = about[0].Text(1), stop = Interruption::Current()] {
    const Interruption interruption(stop);
    absl::StatusOr<Transaction> joined = Join(database, snapshot, table);
    return joined.ok() ? read_some(*std::move(joined)) : absl::OkStatus();
  };
  std::vector<std::future<absl::Status>> others;
  while (std::ssize(others) + 1 < stretches) others.push_back(std::async(std::launch::async, help));
  absl::Status status = read_some(std::move(transaction));
  for (std::future<absl::Status>& other : others) status.Update(other.get());
  return status;
}

}  // namespace maitre::storage
