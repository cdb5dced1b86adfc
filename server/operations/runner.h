#pragma once

#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "storage/database.h"
#include "storage/queue.h"

namespace maitre {

// Takes operations from the queue and runs each in a worker process, one at a time because each
// uses every core. Destroying it kills the worker and puts its operation back in the queue.
class Runner {
 public:
  Runner(storage::Database& database, std::vector<std::filesystem::path> plugin_folders);

  // Has it look at the queue, which it otherwise does only when it finishes an operation.
  void Wake();

 private:
  void Run(const std::stop_token& stop);
  // Returns once the attempt's worker is gone.
  absl::Status Supervise(storage::Attempt attempt, const std::stop_token& stop);

  storage::Database& database_;
  const std::vector<std::filesystem::path> plugin_folders_;
  std::mutex mutex_;
  std::condition_variable_any woken_;
  bool awake_ = false;
  std::jthread thread_;
};

}  // namespace maitre
