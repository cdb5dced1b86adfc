#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <utility>

#include "absl/time/time.h"
#include "storage/postgres/connection.h"

namespace maitre::storage {

// Listens, on a connection of its own, for transactions that call Announce in any process. It
// misses them while it is disconnected or behind a pooler, so the caller must poll as well.
class ChangeListener {
 public:
  explicit ChangeListener(std::string url) : url_(std::move(url)) {}

  // Whether a change has been announced, waiting up to `timeout` for one. It is also true just
  // after connecting, since changes may have been missed. A signal can cut the wait short.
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
