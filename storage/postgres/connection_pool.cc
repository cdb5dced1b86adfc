#include "storage/postgres/connection_pool.h"

#include <algorithm>
#include <utility>

#include "base/status.h"

namespace maitre::storage {
namespace {

constexpr std::chrono::seconds kLongestWait(30);
constexpr std::chrono::seconds kLongestIdle(10);
constexpr std::chrono::seconds kAdjustmentPeriod(2);
constexpr std::chrono::milliseconds kPauseAfterRefusal(100);

// Connections left for other processes: two for a worker that starts, and one for a backup.
constexpr int kLeftForOthers = 3;
// The pool always allows one connection for a long use, and one for everything else.
constexpr int kLeastCapacity = 2;

// Counts how many more connections PostgreSQL would accept from this role. Behind a pooler the
// count would be of the pooler's connections, so the query then gives no row. A pooler is
// recognised by reporting another process id than PostgreSQL's.
constexpr char kCountFree[] = R"(
    SELECT least(
        current_setting('max_connections')::int
            - current_setting('superuser_reserved_connections')::int - count(*),
        (SELECT nullif(rolconnlimit, -1) FROM pg_roles WHERE rolname = session_user)
            - count(*) FILTER (WHERE usename = session_user),
        (SELECT nullif(datconnlimit, -1) FROM pg_database WHERE datname = current_database())
            - count(*) FILTER (WHERE datname = current_database()))
    FROM pg_stat_activity WHERE datid IS NOT NULL AND usesysid IS NOT NULL
    HAVING pg_backend_pid() = $1)";

}  // namespace

void ConnectionPool::ReturnToPool::operator()(Connection* connection) const {
  connection->RollBack();
  connection->StopWatching();
  pool->FreeSlot(use, {std::unique_ptr<Connection>(connection), generation});
}

ConnectionPool::ConnectionPool(std::string url, int max_connections)
    : max_connections_(max_connections),
      url_(std::move(url)),
      capacity_(max_connections),
      closer_([this](const std::stop_token& stop) { CloseIdle(stop); }) {}

absl::StatusOr<ConnectionPool::Lease> ConnectionPool::Take(
    Use use, absl::FunctionRef<absl::Status(Connection&)> begin) {
  const Clock::time_point deadline = Clock::now() + kLongestWait;
  while (true) {
    ASSIGN_OR_RETURN(Slot slot, TakeSlot(use, deadline));
    const absl::Status status = Fill(slot, begin);
    if (status.ok()) return Lease(slot.connection.release(), {this, use, slot.generation});
    slot.connection.reset();
    FreeSlot(use, {});
    if (!HasSqlState(status, kTooManyConnections) || use == Use::kSpare) return status;
    BackOff();
    if (Clock::now() >= deadline) return status;
  }
}

std::string ConnectionPool::url() const {
  const std::lock_guard lock(mutex_);
  return url_;
}

absl::StatusOr<ConnectionPool::Slot> ConnectionPool::TakeSlot(Use use, Clock::time_point deadline) {
  const std::stop_token stop = Interruption::Current();
  if (stop.stop_requested()) return Interruption::Error();
  std::unique_lock lock(mutex_);
  const auto has_slot = [&] { return HasSlotFor(use); };
  if (use == Use::kLong) freed_for_long_.wait_until(lock, stop, deadline, has_slot);
  if (use == Use::kShort) freed_for_short_.wait_until(lock, stop, deadline, has_slot);
  if (!has_slot()) {
    if (stop.stop_requested()) return Interruption::Error();
    return absl::ResourceExhaustedError(absl::StrCat(
        use == Use::kLong ? "other imports hold their share of the " : "all ", capacity_,
        " database connections", use == Use::kLong ? "" : " are busy", "; retry later, or raise ",
        capacity_ < max_connections_ ? "PostgreSQL's CONNECTION LIMIT or max_connections"
                                     : "--database-connections"));
  }
  ++lent_;
  if (use == Use::kLong) ++lent_for_long_;
  Slot slot = {.generation = generation_};
  if (!idle_.empty()) {
    slot.connection = std::move(idle_.back().connection);
    idle_.pop_back();
  }
  return slot;
}

void ConnectionPool::FreeSlot(Use use, Slot slot) {
  const std::lock_guard lock(mutex_);
  --lent_;
  if (use == Use::kLong) --lent_for_long_;
  const bool fits = lent_ + std::ssize(idle_) < std::max(capacity_, lent_for_long_ + 1);
  if (fits && slot.connection && slot.connection->idle() && slot.generation == generation_) {
    idle_.push_back({std::move(slot.connection), Clock::now()});
  }
  freed_for_short_.notify_one();
  freed_for_long_.notify_one();
}

absl::Status ConnectionPool::Fill(Slot& slot, absl::FunctionRef<absl::Status(Connection&)> begin) {
  const auto start = [&] {
    slot.connection->WatchInterruption();
    AdjustCapacity(*slot.connection);
    return begin(*slot.connection);
  };
  const bool was_idle = slot.connection != nullptr;
  if (was_idle && start().ok()) return absl::OkStatus();
  if (Interruption::Current().stop_requested()) return Interruption::Error();
  if (was_idle) {
    // The connection died while idle, or its host turned read-only. So did the other idle ones.
    slot.connection.reset();
    const std::lock_guard lock(mutex_);
    RetireAll();
  }

  ASSIGN_OR_RETURN(slot.connection, Connection::Open(url()));
  {
    // After a failover, no read may go to the former host, which lacks the newest writes.
    const std::lock_guard lock(mutex_);
    if (std::exchange(url_, slot.connection->url()) != slot.connection->url()) RetireAll();
    slot.generation = generation_;
  }
  return start();
}

void ConnectionPool::AdjustCapacity(Connection& connection) {
  std::unique_lock lock(mutex_);
  if (Clock::now() < next_adjustment_) return;
  next_adjustment_ = Clock::now() + kAdjustmentPeriod;
  lock.unlock();
  const absl::StatusOr<Rows> free =
      connection.Execute(kCountFree, {Parameter(connection.backend_pid())});
  if (absl::IsUnavailable(free.status()) || absl::IsDeadlineExceeded(free.status())) return;
  lock.lock();
  capacity_ = max_connections_;
  if (free.ok() && !free->empty()) {
    const int share = lent_ + std::ssize(idle_) + free->front().Int32(0) - kLeftForOthers;
    capacity_ = std::min(capacity_, std::max(share, kLeastCapacity));
  }
  while (!idle_.empty() && lent_ + std::ssize(idle_) > capacity_) idle_.pop_front();
  freed_for_short_.notify_all();
  freed_for_long_.notify_all();
}

// Called when PostgreSQL has refused a connection. Until the next adjustment, callers share the
// connections that are already open.
void ConnectionPool::BackOff() {
  {
    const std::lock_guard lock(mutex_);
    capacity_ = std::min(capacity_, std::max<int>(lent_ + std::ssize(idle_), kLeastCapacity));
  }
  std::this_thread::sleep_for(kPauseAfterRefusal);
}

void ConnectionPool::CloseIdle(const std::stop_token& stop) {
  std::condition_variable_any timer;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    while (!idle_.empty() && Clock::now() >= idle_.front().since + kLongestIdle) idle_.pop_front();
    const Clock::time_point oldest = idle_.empty() ? Clock::now() : idle_.front().since;
    timer.wait_until(lock, stop, oldest + kLongestIdle, [] { return false; });
  }
}

bool ConnectionPool::HasSlotFor(Use use) const {
  if (use == Use::kSpare) return 2 * lent_ < capacity_;
  if (use == Use::kLong) return lent_ < capacity_ && lent_for_long_ < std::max(capacity_ / 2, 1);
  // The capacity may have fallen to what the long uses already hold.
  return lent_ < std::min(std::max(capacity_, lent_for_long_ + 1), max_connections_);
}

void ConnectionPool::RetireAll() {
  ++generation_;
  idle_.clear();
}

}  // namespace maitre::storage
