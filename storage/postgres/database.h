// How to run statements:
//
//   ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
//   ASSIGN_OR_RETURN(const Rows rows, transaction.Query("SELECT a FROM t WHERE b = $1", b));
//   RETURN_IF_ERROR(transaction.Run("DELETE FROM t WHERE a = $1", rows[0].Int32(0)));
//   return transaction.Commit();
//
// Every call blocks. While PostgreSQL is down each is UNAVAILABLE, and afterwards they work again.
#pragma once

#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "storage/postgres/connection.h"
#include "storage/postgres/connection_pool.h"
#include "storage/postgres/sql.h"

namespace maitre::storage {

class Database;

enum class Access {
  kRead,        // Sees the database as it was at its first query.
  kSpareRead,   // The same, but RESOURCE_EXHAUSTED at once unless most of the pool is free.
  kWrite,       // Ended by PostgreSQL if it idles, so a paused process cannot keep its locks.
  kBriefWrite,  // Ended if it idles for a second, and lost if PostgreSQL crashes just after it.
  // May be held for as long as a client takes. These transactions can use only half of the pool.
  // Begin waits for a connection in that half until this thread's Interruption comes.
  kLongWrite,
};

// One transaction in Maitre's schema, rolled back unless committed. For one thread at a time.
class Transaction {
 public:
  // Runs one statement with the values for its $1, $2... (see Parameter), and returns its rows.
  template <typename... Values>
  absl::StatusOr<Rows> Query(const std::string& sql, const Values&... values) {
    return connection_->Execute(sql, {Parameter(values)...});
  }

  // The same, for a statement whose rows do not matter. With no values it may be a script.
  template <typename... Values>
  absl::Status Run(const std::string& sql, const Values&... values) {
    return Query(sql, values...).status();
  }

  // Makes every ChangeListener on this database wake if the transaction commits.
  absl::Status Announce();

  // The transaction cannot be used afterwards.
  absl::Status Commit();

  // Such as 150004 for PostgreSQL 15.4.
  int server_version() const { return connection_->server_version(); }

  // The transaction's session through libpq, for binary COPY and binary values.
  pg_conn* raw() const { return connection_->raw(); }

 private:
  friend class Database;

  explicit Transaction(ConnectionPool::Lease connection) : connection_(std::move(connection)) {}

  ConnectionPool::Lease connection_;
};

// Begins transactions on a bounded pool of connections. Safe to call from many threads, and must
// outlive its transactions. A thread must not hold two at once, unless the first is a kLongWrite.
class Database {
 public:
  static constexpr int kDefaultConnections = 16;

  // `url` is a libpq connection string. `cores` is how many one bulk read or write may keep busy.
  explicit Database(std::string url, int max_connections = kDefaultConnections, int cores = 1);

  // Waits for a free connection, and is RESOURCE_EXHAUSTED if none comes. A write is UNAVAILABLE if
  // no host takes writes. It overrides the timeouts and formats that the role or the database sets.
  // Every commit is durable, except that of a kBriefWrite.
  absl::StatusOr<Transaction> Begin(Access access);

  // Runs one statement in a transaction of its own.
  template <typename... Values>
  absl::StatusOr<Rows> Read(const std::string& sql, const Values&... values) {
    absl::StatusOr<Transaction> transaction = Begin(Access::kRead);
    if (!transaction.ok()) return transaction.status();
    return transaction->Query(sql, values...);
  }

  // The most connections that one bulk read or write uses.
  int bulk_connections() const { return bulk_connections_; }

  // The connection string, with the host that was last reached first. May hold a password.
  std::string url() const { return pool_.url(); }

 private:
  ConnectionPool pool_;
  const int bulk_connections_;
};

// The NOTIFY channel of Transaction::Announce.
inline constexpr char kChangeChannel[] = "maitre_changes";

}  // namespace maitre::storage
