#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "server/operations/worker_options.h"
#include "server/plugin_folders.h"
#include "server/serving/traffic.h"
#include "storage/operations/lease_watch.h"
#include "storage/operations/queue.h"
#include "storage/postgres/database.h"

namespace maitre {

// Takes from the queue the operations that this process has the plugins for, and runs each in a
// worker process. It holds their leases on connections of its own, so busy clients make none lapse.
// Destroying it kills the workers and puts their operations back in the queue.
class Runner {
 public:
  Runner(const std::string& database_url, const PluginFolders& plugins, const Traffic& traffic,
         WorkerOptions options);
  ~Runner();

  // Makes the runner look at the queue. Otherwise it looks only when it finishes an operation.
  void Wake();

 private:
  void Run(const std::stop_token& stop);
  // Returns once the attempt's worker is gone, with the error to record if there is one.
  absl::Status Supervise(storage::Attempt attempt, const std::stop_token& stop);

  storage::Database database_;
  const PluginFolders& plugins_;
  const Traffic& traffic_;
  const WorkerOptions options_;
  storage::LeaseWatch leases_;
  std::mutex mutex_;
  std::condition_variable_any woken_;
  std::atomic<uint64_t> wakings_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace maitre
