#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <utility>

#include "absl/time/time.h"
#include "storage/postgres/connection.h"

namespace maitre::storage {

// Hears the transactions that call Announce, in any process, on a connection of its own. It misses
// them while it is not connected, and behind a pooler, so a caller must poll as well.
class ChangeListener {
 public:
  explicit ChangeListener(std::string url) : url_(std::move(url)) {}

  // Whether a change has been announced, waiting up to `timeout` for one. Also true on
  // connecting, as anything may have happened before. A signal can cut the wait short.
  bool Wait(absl::Duration timeout);

 private:
  bool Connect();
  // False if the connection is lost, or if its host takes no writes. It is safe to repeat.
  bool Listen();

  std::string url_;
  std::chrono::steady_clock::time_point next_check_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace maitre::storage
