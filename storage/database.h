// The way in to PostgreSQL:
//
//   ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
//   ASSIGN_OR_RETURN(const Rows rows, transaction.Query("SELECT a FROM t WHERE b = $1", b));
//   RETURN_IF_ERROR(transaction.Run("DELETE FROM t WHERE a = $1", rows[0].Int32(0)));
//   return transaction.Commit();
//
// Every call blocks. While PostgreSQL is down each is UNAVAILABLE, and afterwards they work again.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "storage/connection.h"
#include "storage/sql.h"

namespace maitre::storage {

class Database;

enum class Access {
  kRead,        // Sees the database as it was at its first query.
  kSpareRead,   // The same, but RESOURCE_EXHAUSTED at once unless most of the pool is free.
  kWrite,       // Ended by PostgreSQL if it idles, so a paused process cannot keep its locks.
  kBriefWrite,  // Ended if it idles for a second, and lost if PostgreSQL crashes just after it.
  kLongWrite,   // May wait for a client between statements.
};

// One transaction in Maitre's schema, rolled back unless committed. For one thread at a time.
class Transaction {
 public:
  // Runs one statement with the values for its $1, $2... (see Parameter), and gives its rows.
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

  // Nothing may follow it.
  absl::Status Commit();

  // The transaction's session through libpq, for binary COPY and binary values.
  pg_conn* raw() const { return connection_->raw(); }

 private:
  friend class Database;

  struct GiveBack {
    void operator()(Connection* connection) const;
    Database* database;
  };

  Transaction(Database& database, std::unique_ptr<Connection> connection)
      : connection_(connection.release(), GiveBack{&database}) {}

  std::unique_ptr<Connection, GiveBack> connection_;
};

// A bounded pool of connections, opened as they are needed. Safe to call from many threads, and
// must outlive its transactions. A thread must not hold two transactions at once.
class Database {
 public:
  static constexpr int kDefaultConnections = 16;

  // `url` is a libpq connection string. `cores` is how many one bulk read or write may keep busy.
  explicit Database(std::string url, int max_connections = kDefaultConnections, int cores = 1);

  // Waits for a free connection, and is RESOURCE_EXHAUSTED if none comes.
  absl::StatusOr<Transaction> Begin(Access access);

  // Runs one statement in a transaction of its own.
  template <typename... Values>
  absl::StatusOr<Rows> Read(const std::string& sql, const Values&... values) {
    absl::StatusOr<Transaction> transaction = Begin(Access::kRead);
    if (!transaction.ok()) return transaction.status();
    return transaction->Query(sql, values...);
  }

  // The most that one bulk read or write takes.
  int bulk_connections() const { return bulk_connections_; }

  // May hold a password.
  const std::string& url() const { return url_; }

 private:
  friend struct Transaction::GiveBack;

  // Takes a place in the pool, with the idle connection that was in it if there was one.
  absl::StatusOr<std::unique_ptr<Connection>> Take(Access access);
  void Release(std::unique_ptr<Connection> connection);

  const std::string url_;
  const int max_connections_;
  const int bulk_connections_;
  std::mutex mutex_;
  std::condition_variable_any released_;
  int free_places_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

// The NOTIFY channel of Transaction::Announce.
inline constexpr char kChangeChannel[] = "maitre_changes";

}  // namespace maitre::storage
