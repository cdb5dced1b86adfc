#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "storage/postgres/connection.h"

namespace maitre::storage {

// The connections of one Database. It opens them as they are needed, and closes those that idle.
//
// PostgreSQL limits the connections of a role, of a database and in all, and other processes count
// against those limits too. So the pool asks every few seconds how many are left, and holds fewer
// than its maximum if it must, to leave some for workers and backups.
//
// Safe to call from many threads. It must outlive its leases.
class ConnectionPool {
 public:
  enum class Use {
    kShort,  // Waits up to 30 seconds for a connection.
    kLong,   // The same, but these may take only half of the pool.
    kSpare,  // Never waits, and is refused unless more than half of the pool is free.
  };

  // Rolls back whatever is open, and returns a connection to the pool.
  struct ReturnToPool {
    void operator()(Connection* connection) const;

    ConnectionPool* pool;
    Use use;
    uint64_t generation;
  };
  using Lease = std::unique_ptr<Connection, ReturnToPool>;

  ConnectionPool(std::string url, int max_connections);

  // Returns a connection on which `begin` has succeeded. If `begin` fails on an idle connection, it
  // is tried on a new one. This thread's Interruption ends any wait, and breaks the connection
  // while it is lent.
  absl::StatusOr<Lease> Take(Use use, absl::FunctionRef<absl::Status(Connection&)> begin);

  // The connection string, with the host that was last reached first. May hold a password.
  std::string url() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Idle {
    std::unique_ptr<Connection> connection;
    Clock::time_point since;
  };

  // The right to hold one connection. It comes with an idle connection if the pool had one.
  struct Slot {
    std::unique_ptr<Connection> connection;
    uint64_t generation = 0;
  };

  absl::StatusOr<Slot> TakeSlot(Use use, Clock::time_point deadline);
  void FreeSlot(Use use, Slot slot);

  // Puts a connection in the slot, on which `begin` has succeeded.
  absl::Status Fill(Slot& slot, absl::FunctionRef<absl::Status(Connection&)> begin);
  void AdjustCapacity(Connection& connection);
  void BackOff();
  void CloseIdle(const std::stop_token& stop);

  // The caller of these must hold the mutex.
  bool HasSlotFor(Use use) const;
  void RetireAll();

  const int max_connections_;
  mutable std::mutex mutex_;
  std::string url_;
  int capacity_;  // The maximum, or fewer where PostgreSQL's limits are near.
  Clock::time_point next_adjustment_;
  int lent_ = 0;
  int lent_for_long_ = 0;
  uint64_t generation_ = 0;  // A connection of an earlier one is closed when it comes back.
  std::deque<Idle> idle_;    // The longest idle is first.
  std::condition_variable_any freed_for_short_;
  std::condition_variable_any freed_for_long_;
  std::jthread closer_;
};

}  // namespace maitre::storage
