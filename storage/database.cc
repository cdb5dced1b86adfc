#include "storage/database.h"

#include <libpq-fe.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "engine/records/status.h"

namespace maitre::storage {
namespace {

constexpr std::chrono::seconds kLongestWaitForConnection(30);
constexpr int kMostForBulkWork = 4;

const char* LimitsOf(Access access) {
  switch (access) {
    case Access::kWrite:
      return "SET LOCAL idle_in_transaction_session_timeout = '30s'";
    case Access::kBriefWrite:
      return "SET LOCAL idle_in_transaction_session_timeout = '1s';"
             "SET LOCAL synchronous_commit = off";
    default:
      return "SET LOCAL idle_in_transaction_session_timeout = 0";
  }
}

// The settings are local to the transaction, so they hold behind a pooler too.
std::string BeginScript(Access access) {
  return absl::StrCat(access == Access::kRead || access == Access::kSpareRead
                          ? "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
                          : "BEGIN ISOLATION LEVEL READ COMMITTED;",
                      "SET LOCAL search_path = maitre; SET LOCAL DateStyle = ISO;"
                      "SET LOCAL TimeZone = UTC; SET LOCAL bytea_output = hex;",
                      LimitsOf(access));
}

}  // namespace

absl::Status Transaction::Announce() { return Run(absl::StrCat("NOTIFY ", kChangeChannel)); }

absl::Status Transaction::Commit() {
  // PostgreSQL would answer this COMMIT by rolling back, and report success.
  if (PQtransactionStatus(raw()) == PQTRANS_INERROR) {
    return absl::InternalError("a transaction was committed after one of its statements failed");
  }
  const absl::Status status = Run("COMMIT");
  connection_.reset();
  return status;
}

void Transaction::GiveBack::operator()(Connection* connection) const {
  // A connection in the middle of a COPY is closed instead, which also rolls back.
  const PGTransactionStatusType state = PQtransactionStatus(connection->raw());
  if (state == PQTRANS_INTRANS || state == PQTRANS_INERROR) {
    connection->Execute("ROLLBACK").IgnoreError();
  }
  connection->Disarm();
  database->Release(std::unique_ptr<Connection>(connection));
}

Database::Database(std::string url, int max_connections, int cores)
    : url_(std::move(url)),
      max_connections_(max_connections),
      bulk_connections_(std::min(cores, kMostForBulkWork)),
      free_places_(max_connections) {}

absl::StatusOr<Transaction> Database::Begin(Access access) {
  ASSIGN_OR_RETURN(std::unique_ptr<Connection> pooled, Take(access));
  const std::string script = BeginScript(access);
  // A connection that died while it was idle shows it only now.
  if (pooled) pooled->Arm();
  if (pooled && pooled->Execute(script).ok()) return Transaction(*this, std::move(pooled));

  absl::StatusOr<std::unique_ptr<Connection>> fresh =
      Interruption::Current().stop_requested() ? Interruption::Error() : Connection::Open(url_);
  if (!fresh.ok()) {
    Release(nullptr);
    return fresh.status();
  }
  (*fresh)->Arm();
  Transaction transaction(*this, *std::move(fresh));
  RETURN_IF_ERROR(transaction.Run(script));
  return transaction;
}

absl::StatusOr<std::unique_ptr<Connection>> Database::Take(Access access) {
  std::unique_lock lock(mutex_);
  const std::stop_token stop = Interruption::Current();
  if (stop.stop_requested()) return Interruption::Error();
  if (access == Access::kSpareRead && 2 * free_places_ <= max_connections_)
    return absl::ResourceExhaustedError("no database connection is spare");
  if (!released_.wait_for(lock, stop, kLongestWaitForConnection,
                          [&] { return free_places_ > 0; })) {
    if (stop.stop_requested()) return Interruption::Error();
    return absl::ResourceExhaustedError("every database connection is busy; retry later");
  }
  --free_places_;
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Connection> connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

void Database::Release(std::unique_ptr<Connection> connection) {
  const std::lock_guard lock(mutex_);
  if (connection && connection->idle()) idle_.push_back(std::move(connection));
  ++free_places_;
  released_.notify_one();
}

}  // namespace maitre::storage
