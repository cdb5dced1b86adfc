#include "storage/postgres/change_listener.h"

#include <libpq-fe.h>
#include <poll.h>

#include "absl/time/clock.h"
#include "storage/postgres/database.h"

namespace maitre::storage {
namespace {

// How often it tries to connect, or checks that its host is still the one that takes the writes.
constexpr std::chrono::seconds kCheckPeriod(1);

constexpr char kNeverIdleOut[] =
    "SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'idle_session_timeout'";

}  // namespace

bool ChangeListener::Wait(absl::Duration timeout) {
  if (const auto now = std::chrono::steady_clock::now(); now >= next_check_) {
    next_check_ = now + kCheckPeriod;
    if (connection_ && !Listen()) connection_.reset();
    if (!connection_ && Connect()) return true;
  }
  if (!connection_) {
    absl::SleepFor(timeout);
    return false;
  }
  if (TakeNotifications()) return true;  // The check may have received some.
  pollfd socket = {.fd = PQsocket(connection_->raw()), .events = POLLIN};
  poll(&socket, 1, static_cast<int>(absl::ToInt64Milliseconds(timeout)));
  if (PQconsumeInput(connection_->raw()) != 0) return TakeNotifications();
  connection_.reset();
  next_check_ = {};
  return false;
}

bool ChangeListener::Connect() {
  absl::StatusOr<std::unique_ptr<Connection>> opened = Connection::Open(url_);
  if (!opened.ok()) return false;
  connection_ = *std::move(opened);
  url_ = connection_->url();
  if (connection_->Execute(kNeverIdleOut).ok() && Listen()) return true;
  connection_.reset();
  return false;
}

bool ChangeListener::Listen() {
  // Execute would drop the notifications that arrive with the answer.
  const std::string sql = absl::StrCat("LISTEN ", kChangeChannel, "; SHOW transaction_read_only");
  const RawResult read_only(PQexec(connection_->raw(), sql.c_str()));
  return PQresultStatus(read_only.get()) == PGRES_TUPLES_OK &&
         absl::string_view(PQgetvalue(read_only.get(), 0, 0)) == "off";
}

bool ChangeListener::TakeNotifications() {
  bool heard = false;
  while (PGnotify* notification = PQnotifies(connection_->raw())) {
    PQfreemem(notification);
    heard = true;
  }
  return heard;
}

}  // namespace maitre::storage
