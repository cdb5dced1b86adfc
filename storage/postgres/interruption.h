#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <stop_token>

#include "absl/status/status.h"

struct pg_conn;

namespace maitre::storage {

// While this object lives, the transactions that its thread begins fail as soon as `stop` is
// requested, even in the middle of a statement. Only the innermost Interruption counts. To protect
// work that other callers depend on, nest one that has no token.
class Interruption {
 public:
  explicit Interruption(std::stop_token stop = {});
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  static std::stop_token Current();
  static absl::Status Error();

 private:
  std::stop_token outer_;
};

// Breaks a connection and cancels its statement when this thread's Interruption is triggered.
class InterruptionWatch {
 public:
  // The connection must outlive the next Stop.
  void Start(pg_conn* connection);
  void Stop() { callback_.reset(); }

  bool interrupted() const { return interrupted_; }

 private:
  std::atomic<bool> interrupted_ = false;
  std::optional<std::stop_callback<std::function<void()>>> callback_;
};

}  // namespace maitre::storage
