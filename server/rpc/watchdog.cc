#include "server/rpc/watchdog.h"

#include <utility>

#include "base/pause.h"

namespace maitre {

Watchdog::Watch::Watch(Watchdog& watchdog, std::function<bool()> abandoned, absl::Duration at_least,
                       absl::Duration at_most)
    : watchdog_(watchdog),
      abandoned_(std::move(abandoned)),
      at_least_(at_least),
      at_most_(at_most) {
  const std::lock_guard lock(watchdog_.mutex_);
  watchdog_.watches_.insert(this);
}

Watchdog::Watch::~Watch() {
  const std::lock_guard lock(watchdog_.mutex_);
  watchdog_.watches_.erase(this);
}

void Watchdog::EndAllIn(absl::Duration time) {
  const std::lock_guard lock(mutex_);
  end_ = Clock::now() + absl::ToChronoNanoseconds(time);
}

void Watchdog::Patrol(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kPeriod(50);
  while (Pause(kPeriod, stop)) {
    const std::lock_guard lock(mutex_);
    const Clock::time_point now = Clock::now();
    for (Watch* watch : watches_) {
      const absl::Duration age = absl::FromChrono(now - watch->start_);
      const bool spared = age < watch->at_least_ && now < end_;
      if (age >= watch->at_most_ || (!spared && watch->abandoned_())) watch->Interrupt();
    }
  }
}

}  // namespace maitre
