#pragma once

#include <atomic>
#include <mutex>

#include "absl/status/status.h"
#include "server/monitoring/metrics.h"
#include "server/serving/loaded_models.h"
#include "storage/database.h"

namespace maitre {

// What the server last saw of its database, and whether a balancer should send it calls. Safe to
// call from many threads. Only NoteDatabase blocks.
class Health {
 public:
  // Adds the metrics of readiness, the database, its operations and the loaded models.
  Health(storage::Database& database, const LoadedModels& models, Metrics& metrics);

  // Takes the outcome of reading the database.
  void NoteDatabase(const absl::Status& read);
  void NoteStopping();

  // UNAVAILABLE once the server is stopping, or while it has neither a database nor a loaded model.
  absl::Status Readiness() const;

 private:
  storage::Database& database_;
  const LoadedModels& models_;
  std::atomic<bool> database_up_ = true;
  std::atomic<bool> stopping_ = false;

  mutable std::mutex mutex_;
  Metrics::Values operations_;
};

}  // namespace maitre
