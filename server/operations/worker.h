// The process that makes one attempt at one operation. It is this same program, started with
// kWorkerFlag, so a crash or a leak in a plugin stays out of the server.
#pragma once

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "base/process.h"
#include "server/operations/worker_options.h"
#include "storage/operations/queue.h"

namespace maitre {

inline constexpr char kWorkerFlag[] = "--worker";

// A worker's exit codes. None is 0 or 1, which a plugin that calls exit() would give.
inline constexpr int kWorkerRecorded = 80;      // The operation needs no more from this attempt.
inline constexpr int kWorkerLostDatabase = 81;  // It should run again.
inline constexpr int kWorkerOutOfMemory = 82;

// The worker dies with the thread that spawns it. `options` has its defaults filled in.
Command WorkerCommand(const std::string& database_url, absl::Span<const int> plugin_copies,
                      const WorkerOptions& options, storage::Attempt attempt);

// The worker's main function, given the arguments after kWorkerFlag.
int RunWorker(const std::vector<std::string>& arguments);

}  // namespace maitre
