#pragma once

#include <chrono>

#include "absl/time/time.h"

namespace maitre {

// The time since some fixed moment, by a clock that nobody can set. Measure every time span with
// this, as absl::Now() jumps when the date is corrected.
inline absl::Duration SteadyNow() {
  return absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
}

}  // namespace maitre
