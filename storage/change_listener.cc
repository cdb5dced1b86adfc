#include "storage/change_listener.h"

#include <libpq-fe.h>
#include <poll.h>

#include "absl/time/clock.h"
#include "storage/database.h"

namespace maitre::storage {

bool ChangeListener::Wait(absl::Duration patience) {
  if (!connection_) {
    if (Connect()) return true;
    absl::SleepFor(patience);
    return false;
  }
  PGconn* raw = connection_->raw();
  pollfd socket = {.fd = PQsocket(raw), .events = POLLIN};
  poll(&socket, 1, static_cast<int>(absl::ToInt64Milliseconds(patience)));
  if (PQconsumeInput(raw) == 0) {
    connection_.reset();
    return false;
  }
  bool heard = false;
  while (PGnotify* notification = PQnotifies(raw)) {
    PQfreemem(notification);
    heard = true;
  }
  return heard;
}

bool ChangeListener::Connect() {
  absl::StatusOr<std::unique_ptr<Connection>> opened = Connection::Open(url_);
  if (!opened.ok() || !(*opened)->Execute(absl::StrCat("LISTEN ", kChangeChannel)).ok()) {
    return false;
  }
  connection_ = *std::move(opened);
  return true;
}

}  // namespace maitre::storage
