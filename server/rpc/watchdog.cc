#include "server/rpc/watchdog.h"

#include <algorithm>
#include <utility>

#include "absl/time/clock.h"
#include "server/rpc/call.h"

namespace maitre {
namespace {

// gRPC tells a blocking handler of a cancellation only when asked.
constexpr std::chrono::milliseconds kPatrolPeriod(50);

}  // namespace

Watchdog::Watch::Watch(Watchdog& watchdog, const grpc::ServerContextBase& context,
                       absl::Duration at_least, absl::Duration at_most)
    : watchdog_(watchdog),
      entry_(watchdog.Add({&context, absl::Now() + at_least, absl::Now() + at_most})),
      interruption_(entry_->stop.get_token()) {}

Watchdog::Watch::~Watch() {
  const std::lock_guard lock(watchdog_.mutex_);
  watchdog_.entries_.erase(entry_);
}

Watchdog::Watchdog() : thread_([this](const std::stop_token& stop) { Patrol(stop); }) {}

void Watchdog::EndAllAt(absl::Time time) {
  const std::lock_guard lock(mutex_);
  end_ = time;
}

std::list<Watchdog::Entry>::iterator Watchdog::Add(Entry entry) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(asleep_, false)) added_.notify_one();
  return entries_.insert(entries_.end(), std::move(entry));
}

void Watchdog::Patrol(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    asleep_ = entries_.empty();
    added_.wait(lock, stop, [this] { return !asleep_; });
    added_.wait_for(lock, stop, kPatrolPeriod, [] { return false; });
    const absl::Time now = absl::Now();
    for (Entry& entry : entries_) {
      if (now >= entry.ended_at ||
          (now >= std::min(entry.spared_until, end_) && IsAbandoned(*entry.context))) {
        entry.stop.request_stop();
      }
    }
  }
}

}  // namespace maitre
