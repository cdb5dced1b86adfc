// The memory of this process.
#pragma once

#include <cstdint>

namespace maitre {

// The most resident memory that this process has had.
int64_t PeakMemoryBytes();

// From now on the process exits with `exit_code` soon after it has held more than `bytes`, and is
// the first that the kernel kills when the machine runs out.
void LimitMemory(int64_t bytes, int exit_code);

}  // namespace maitre
