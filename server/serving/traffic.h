#pragma once

#include <atomic>
#include <cstdint>

#include "absl/time/time.h"
#include "engine/records/steady_time.h"

namespace maitre {

// When the server was last asked for a prediction. Safe to call from many threads.
class Traffic {
 public:
  void NoteCall() {
    // Most calls only read, so that cores do not fight over the cache line.
    constexpr int64_t kPrecisionMs = 10;
    const int64_t now = absl::ToInt64Milliseconds(SteadyNow());
    if (now - last_call_ms_.load(std::memory_order_relaxed) >= kPrecisionMs)
      last_call_ms_.store(now, std::memory_order_relaxed);
  }

  absl::Duration SinceLastCall() const {
    return SteadyNow() - absl::Milliseconds(last_call_ms_.load(std::memory_order_relaxed));
  }

 private:
  std::atomic<int64_t> last_call_ms_ = 0;
};

}  // namespace maitre
