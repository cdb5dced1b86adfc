#include "engine/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <vector>

#include "absl/cleanup/cleanup.h"
#include "base/status.h"

namespace maitre {

void ParallelFor(size_t count, absl::FunctionRef<void(size_t)> task) {
  if (count == 0) return;
  if (count == 1) return task(0);
  thread_local int depth = 0;  // How many tasks this thread is inside.
  const auto run = [&](size_t i) {
    ++depth;
    const absl::Cleanup leave = [] { --depth; };
    task(i);
  };
  const auto loop = [&] { tbb::parallel_for(size_t{0}, count, run, tbb::simple_partitioner()); };
  // A thread that waits for the outermost loop helps with the loops inside it. One that waits
  // inside a task is isolated: starting unrelated work there would pile up memory, and disturb
  // libraries that keep state for each thread.
  depth == 0 ? loop() : tbb::this_task_arena::isolate(loop);
}

absl::Status TryParallelFor(size_t count, absl::FunctionRef<absl::Status(size_t)> task) {
  std::vector<absl::Status> results(count);
  ParallelFor(count, [&](size_t i) { results[i] = task(i); });
  for (const absl::Status& result : results) RETURN_IF_ERROR(result);
  return absl::OkStatus();
}

int ThreadCount() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace maitre
