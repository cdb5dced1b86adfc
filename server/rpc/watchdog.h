#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <set>
#include <stop_token>
#include <thread>

#include "absl/time/time.h"
#include "storage/postgres/interruption.h"

namespace maitre {

// Interrupts the SQL of calls that have run for too long, or whose client no longer waits for an
// answer. Safe to call from many threads.
class Watchdog {
 public:
  using Clock = std::chrono::steady_clock;

  // While it lives, the call that this thread works on is watched. The call may run for `at_least`
  // even if it is abandoned, and is interrupted after `at_most` even if it is not.
  class Watch {
   public:
    Watch(Watchdog& watchdog, std::function<bool()> abandoned, absl::Duration at_least,
          absl::Duration at_most);
    ~Watch();

    void Interrupt() { stop_.request_stop(); }

   private:
    friend class Watchdog;

    Watchdog& watchdog_;
    const std::function<bool()> abandoned_;
    const absl::Duration at_least_;
    const absl::Duration at_most_;
    const Clock::time_point start_ = Clock::now();
    std::stop_source stop_;
    const storage::Interruption interruption_{stop_.get_token()};
  };

  // Once this time has passed, every abandoned call is interrupted, whatever its `at_least`.
  void EndAllIn(absl::Duration time);

 private:
  void Patrol(const std::stop_token& stop);

  std::mutex mutex_;
  std::set<Watch*> watches_;
  Clock::time_point end_ = Clock::time_point::max();
  std::jthread thread_{std::bind_front(&Watchdog::Patrol, this)};
};

}  // namespace maitre
