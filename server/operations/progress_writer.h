#pragma once

#include <mutex>
#include <thread>

#include "engine/pipeline/progress.h"
#include "storage/operations/queue.h"
#include "storage/postgres/database.h"

namespace maitre {

// Copies the newest progress report, with this process's peak memory, to an attempt's operation a
// few times a second. So reporting costs the engine no SQL.
class ProgressWriter {
 public:
  ProgressWriter(storage::Database& database, storage::Attempt attempt);

  // Must not outlive the writer. The fraction that is stored never falls.
  Progress progress();

  // Writes the newest report now, unless it has been written.
  void Flush();

 private:
  storage::Database& database_;
  const storage::Attempt attempt_;
  std::mutex flushing_;
  std::mutex mutex_;
  storage::ProgressReport newest_;
  bool unwritten_ = false;
  std::jthread thread_;
};

}  // namespace maitre
