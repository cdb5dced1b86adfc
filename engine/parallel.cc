#include "engine/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <vector>

#include "engine/records/status.h"

namespace maitre {

void ParallelFor(size_t count, absl::FunctionRef<void(size_t)> task) {
  if (count == 1) return task(0);
  // Isolation keeps a thread that waits here from starting unrelated work, which would pile up
  // memory and disturb libraries that keep state for each thread.
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(size_t{0}, count, task, tbb::simple_partitioner()); });
}

absl::Status TryParallelFor(size_t count, absl::FunctionRef<absl::Status(size_t)> task) {
  std::vector<absl::Status> results(count);
  ParallelFor(count, [&](size_t i) { results[i] = task(i); });
  for (const absl::Status& result : results) RETURN_IF_ERROR(result);
  return absl::OkStatus();
}

int ThreadCount() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace maitre
