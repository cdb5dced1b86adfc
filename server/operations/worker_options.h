#pragma once

#include <cstdint>

#include "absl/time/time.h"

namespace maitre {

// How one process runs operations.
struct WorkerOptions {
  // How many run at once. With none, they are left to other processes on the database.
  int count = 1;
  // The threads of each operation. Zero stands for every core that this process may use.
  int threads = 0;
  // The most that an operation may hold. Zero stands for an equal share of most of the machine's.
  int64_t memory_bytes = 0;
  // An operation that reports no progress for this long is taken to hang.
  absl::Duration longest_silence = absl::Hours(1);
};

}  // namespace maitre
