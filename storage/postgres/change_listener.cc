#include "storage/postgres/change_listener.h"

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
  if (const absl::StatusOr<bool> heard = connection_->AwaitNotification(timeout); heard.ok())
    return *heard;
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
  const absl::StatusOr<Rows> read_only =
      connection_->Execute(absl::StrCat("LISTEN ", kChangeChannel, "; SHOW transaction_read_only"));
  return read_only.ok() && read_only->front().Text(0) == "off";
}

}  // namespace maitre::storage
