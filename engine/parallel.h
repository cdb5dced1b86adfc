// The engine's threads. Loops may nest; a loop of one runs on the calling thread alone.
#pragma once

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace maitre {

// Runs task(i) for each i below count, on every core.
void ParallelFor(size_t count, absl::FunctionRef<void(size_t)> task);

// Like ParallelFor, but returns the error of the lowest i that failed.
absl::Status TryParallelFor(size_t count, absl::FunctionRef<absl::Status(size_t)> task);

int ThreadCount();

}  // namespace maitre
