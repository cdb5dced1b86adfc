#include "storage/postgres/database.h"

#include <algorithm>
#include <utility>

#include "base/status.h"

namespace maitre::storage {
namespace {

constexpr int kMostForBulkWork = 4;
constexpr int kFirstWithTransactionTimeout = 170000;

// A role or a database may have other defaults for these settings. Their timeouts would cut off
// imports and migrations, and each call has its own deadline anyway. The settings are local to the
// transaction, so they also work behind a connection pooler.
constexpr char kSettings[] =
    "SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0;"
    "SET LOCAL search_path = maitre; SET LOCAL standard_conforming_strings = on;"
    "SET LOCAL DateStyle = ISO; SET LOCAL TimeZone = UTC; SET LOCAL bytea_output = hex;"
    "SET LOCAL extra_float_digits = 3;";

// Every other value of synchronous_commit waits for the disk, and some for standbys as well.
constexpr char kDurableCommit[] =
    "SELECT set_config('synchronous_commit', 'on', true)"
    " WHERE current_setting('synchronous_commit') = 'off';";

absl::string_view LongestIdleOf(Access access) {
  if (access == Access::kWrite) return "30s";
  return access == Access::kBriefWrite ? "1s" : "0";
}

ConnectionPool::Use UseOf(Access access) {
  if (access == Access::kLongWrite) return ConnectionPool::Use::kLong;
  return access == Access::kSpareRead ? ConnectionPool::Use::kSpare : ConnectionPool::Use::kShort;
}

// Takes one round trip.
absl::Status BeginOn(Connection& connection, Access access) {
  const bool reads = access == Access::kRead || access == Access::kSpareRead;
  std::string script = absl::StrCat(
      "BEGIN ISOLATION LEVEL ", reads ? "REPEATABLE READ READ ONLY;" : "READ COMMITTED;", kSettings,
      "SET LOCAL idle_in_transaction_session_timeout = '", LongestIdleOf(access), "';");
  if (connection.server_version() >= kFirstWithTransactionTimeout) {
    script += "SET LOCAL transaction_timeout = 0;";
  }
  if (reads) return connection.Execute(script).status();

  script += access == Access::kBriefWrite ? "SET LOCAL synchronous_commit = off;" : kDurableCommit;
  ASSIGN_OR_RETURN(const Rows read_only, connection.Execute(script + "SHOW transaction_read_only"));
  if (read_only[0].Text(0) == "off") return absl::OkStatus();
  return SqlError(kReadOnly, "its host is a standby, or has default_transaction_read_only on");
}

}  // namespace

absl::Status Transaction::Announce() { return Run(absl::StrCat("NOTIFY ", kChangeChannel)); }

absl::Status Transaction::Commit() {
  // PostgreSQL would answer this COMMIT by rolling back, and report success.
  if (connection_->in_failed_transaction()) {
    return absl::InternalError("a transaction was committed after one of its statements failed");
  }
  const absl::Status status = Run("COMMIT");
  connection_.reset();
  return status;
}

Database::Database(std::string url, int max_connections, int cores)
    : pool_(std::move(url), max_connections),
      bulk_connections_(std::min(cores, kMostForBulkWork)) {}

absl::StatusOr<Transaction> Database::Begin(Access access) {
  const auto begin = [access](Connection& connection) { return BeginOn(connection, access); };
  ASSIGN_OR_RETURN(ConnectionPool::Lease connection, pool_.Take(UseOf(access), begin));
  return Transaction(std::move(connection));
}

}  // namespace maitre::storage
