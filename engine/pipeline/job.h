#pragma once

#include <cstdint>

#include "absl/strings/string_view.h"
#include "engine/pipeline/progress.h"
#include "maitre/hash.h"

namespace maitre {

// What a piece of work is given besides its data. The default suits one request: it stays on the
// calling thread.
struct Job {
  uint64_t seed = 0;
  bool parallel = false;
  Progress progress;
  absl::string_view stage;

  // Reports that a step has begun, and returns its job. The step covers this job's progress from
  // `from` to `to`.
  Job Begin(absl::string_view step, double from, double to) const {
    Job part = {seed, parallel, progress.Part(from, to), step};
    part.progress.Report(step, 0);
    return part;
  }

  // The job of item i of `count`, which may run in parallel. Each item has its own seed.
  Job Item(size_t i, size_t count) const {
    return {sdk::Combine(seed, i), parallel, progress.Part(0, (i + 1.0) / count), stage};
  }
};

}  // namespace maitre
