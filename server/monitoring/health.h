#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

#include "absl/status/status.h"
#include "server/monitoring/metrics.h"
#include "server/serving/loaded_models.h"
#include "storage/postgres/database.h"

namespace maitre {

// Whether a balancer should send the server calls. It checks the ports and the database in the
// background, so asking never blocks. Safe to call from many threads.
class Health {
 public:
  // The calls that a balancer sends.
  enum class Calls { kAll, kPredictions };

  // Adds the metrics of readiness, the database, its operations and the loaded models.
  Health(storage::Database& database, const LoadedModels& models, Metrics& metrics);

  // Checks the ports and the ability to write, until StopChecks. `checked` is called after each
  // round, from another thread.
  void StartChecks(std::function<absl::Status()> check_ports, std::function<void()> checked);
  void StopChecks();

  // Takes the outcome of reading the database. It blocks.
  void NoteDatabase(const absl::Status& read);
  void NoteStopping();

  // UNAVAILABLE, with the reason, unless the server can answer such calls. All calls need a
  // database that takes writes. Predictions need one that can be read, or else a model in memory.
  absl::Status Readiness(Calls calls) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct RunningWrite {
    Clock::time_point start = Clock::now();
    std::stop_source stop;
  };

  // Returns whether the write succeeded.
  bool CheckWriting(const std::stop_token& stop);
  void EndOverdueWrite();
  // Stores the outcome of a check, and logs it if it has changed. Needs the lock.
  static void Store(absl::Status outcome, const char* recovered, absl::Status& kept);

  storage::Database& database_;
  const LoadedModels& models_;
  std::atomic<bool> database_up_ = true;
  std::atomic<bool> stopping_ = false;

  mutable std::mutex mutex_;
  Metrics::Values operations_;
  absl::Status ports_;
  absl::Status writing_;
  std::optional<RunningWrite> running_write_;

  std::jthread writer_;
  std::jthread checker_;
};

}  // namespace maitre
