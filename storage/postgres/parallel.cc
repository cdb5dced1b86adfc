#include "storage/postgres/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <utility>
#include <vector>

#include "absl/strings/substitute.h"
#include "base/status.h"
#include "storage/postgres/interruption.h"

namespace maitre::storage {
namespace {

// Reading this many pages (8 MB) takes about as long as opening a connection.
constexpr int64_t kFewestPagesEach = 1000;
// Before version 14, PostgreSQL would read the whole table for each range.
constexpr int kFirstToScanRanges = 140000;

// Begins a transaction that sees an exported snapshot. It must not wait for the table's lock. A
// deletion that is queued ahead of it would be waiting for the exporter, and that would deadlock.
absl::StatusOr<Transaction> Join(Database& database, const std::string& snapshot,
                                 const std::string& table) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kSpareRead));
  RETURN_IF_ERROR(transaction.Run(absl::Substitute(
      "SET TRANSACTION SNAPSHOT '$0'; LOCK $1 IN ACCESS SHARE MODE NOWAIT", snapshot, table)));
  return transaction;
}

}  // namespace

absl::Status RunInParallel(const Database& database, size_t parts, Transaction own,
                           absl::FunctionRef<absl::StatusOr<Transaction>()> join,
                           absl::FunctionRef<absl::Status(Transaction&, size_t part)> work) {
  std::atomic<size_t> next = 0;
  const auto work_in = [&](Transaction transaction) {
    for (size_t part = next++; part < parts; part = next++) {
      if (absl::Status status = work(transaction, part); !status.ok()) {
        next = parts;
        return status;
      }
    }
    return transaction.Commit();
  };
  const auto help = [&, stop = Interruption::Current()] {
    const Interruption interruption(stop);
    absl::StatusOr<Transaction> joined = join();
    return joined.ok() ? work_in(*std::move(joined)) : absl::OkStatus();
  };
  std::vector<std::future<absl::Status>> others;
  while (others.size() + 1 < std::min<size_t>(parts, database.bulk_connections()))
    others.push_back(std::async(std::launch::async, help));
  absl::Status status = work_in(std::move(own));
  for (std::future<absl::Status>& other : others) status.Update(other.get());
  return status;
}

absl::Status Scan(Database& database, Transaction transaction, const std::string& table,
                  ReadRange read) {
  // The lock keeps each row in its place.
  RETURN_IF_ERROR(transaction.Run(absl::StrCat("LOCK ", table, " IN ACCESS SHARE MODE")));
  ASSIGN_OR_RETURN(const Rows about, transaction.Query(R"(
      SELECT pg_relation_size($1::regclass) / current_setting('block_size')::int,
             pg_export_snapshot())",
                                                       table));
  const int64_t pages = about[0].Int64(0);
  const int64_t ranges =
      std::clamp<int64_t>(pages / kFewestPagesEach, 1, database.bulk_connections());
  if (ranges == 1 || transaction.server_version() < kFirstToScanRanges)
    return read(transaction, "true");

  // Pages that are added from now on hold no row that the snapshot sees.
  return RunInParallel(
      database, ranges, std::move(transaction),
      [&, snapshot = about[0].Text(1)] { return Join(database, snapshot, table); },
      [&](Transaction& reader, int64_t i) {
        return read(reader, absl::Substitute("ctid >= '($0,0)' AND ctid < '($1,0)'",
                                             pages * i / ranges, pages * (i + 1) / ranges));
      });
}

}  // namespace maitre::storage
