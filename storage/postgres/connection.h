#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "storage/postgres/interruption.h"
#include "storage/postgres/sql.h"

struct pg_conn;
struct pg_result;

namespace maitre::storage {

// One session with PostgreSQL, for one thread at a time. Once lost it stays lost: reconnecting
// would silently drop its transaction and its locks. Most code wants a Transaction instead.
class Connection {
 public:
  // `url` is a libpq connection string, in either form. No error repeats its password.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const std::string& url);

  ~Connection();

  // Runs one statement, or several if there are no parameters.
  absl::StatusOr<Rows> Execute(const std::string& sql, absl::Span<const Parameter> parameters = {});

  // Whether a NOTIFY has come since the last call, waiting up to `timeout` for one.
  absl::StatusOr<bool> AwaitNotification(absl::Duration timeout);

  // Rolls back the open transaction, if any. In the middle of a COPY it does nothing, and the
  // connection is left not idle.
  void RollBack();

  // Between these two calls, this thread's Interruption breaks the connection.
  void WatchInterruption() { watch_.Start(raw_); }
  void StopWatching() { watch_.Stop(); }

  // Whether it is connected and outside any transaction.
  bool idle() const;
  bool in_failed_transaction() const;
  int server_version() const;
  int backend_pid() const;

  // The connection string, with the host that it reached first. May hold a password.
  const std::string& url() const { return url_; }

  // The same session through libpq, for binary COPY and binary values.
  pg_conn* raw() const { return raw_; }

 private:
  struct Session;

  Connection(pg_conn* raw, std::string url);

  pg_conn* raw_;  // Owned by the session.
  std::string url_;
  std::unique_ptr<Session> session_;
  InterruptionWatch watch_;
};

// Owns what a libpq call returned.
struct RawResultDeleter {
  void operator()(pg_result* result) const;
};
using RawResult = std::unique_ptr<pg_result, RawResultDeleter>;

// The outcome of a libpq call. Pass a null result if the call failed without giving one.
absl::Status RawStatus(pg_conn* connection, const pg_result* result);

}  // namespace maitre::storage
