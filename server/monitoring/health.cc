#include "server/monitoring/health.h"

#include "storage/operations.h"

namespace maitre {
namespace {

void AddModelMetrics(const LoadedModels& models, Metrics& metrics) {
  using Usage = LoadedModels::Usage;
  const auto read = [&models](int64_t Usage::*field) {
    return [&models, field] { return models.usage().*field; };
  };
  metrics.AddGauge("maitre_models_loaded", "Model versions in memory.", read(&Usage::models));
  metrics.AddGauge("maitre_models_loaded_bytes", "Their size.", read(&Usage::bytes));
  metrics.AddGauge("maitre_models_budget_bytes", "The size past which models are evicted.",
                   read(&Usage::budget_bytes));
  metrics.AddGauge("maitre_models_refused", "Versions that cannot be loaded, and are passed over.",
                   read(&Usage::refused));
  metrics.AddCounter("maitre_model_loads_total", "Loads of a model.", read(&Usage::loads));
  metrics.AddCounter("maitre_model_load_failures_total", "Loads that failed.",
                     read(&Usage::load_failures));
  metrics.AddCounter("maitre_model_evictions_total", "Models dropped to keep within the budget.",
                     read(&Usage::evictions));
}

}  // namespace

Health::Health(storage::Database& database, const LoadedModels& models, Metrics& metrics)
    : database_(database), models_(models) {
  metrics.AddGauge("maitre_ready", "1 while /readyz succeeds.",
                   [this] { return Readiness().ok(); });
  metrics.AddGauge("maitre_database_up", "1 if the last poll reached the database.",
                   [this] { return database_up_.load(); });
  metrics.AddGauges("maitre_operations", "Operations in the database, at the last poll.", "state",
                    [this] {
                      const std::lock_guard lock(mutex_);
                      return operations_;
                    });
  AddModelMetrics(models, metrics);
}

void Health::NoteDatabase(const absl::Status& read) {
  database_up_ = !absl::IsUnavailable(read);
  if (!read.ok()) return;
  const auto counts = storage::CountOperations(database_);
  if (!counts.ok()) return;
  const std::lock_guard lock(mutex_);
  operations_ = Metrics::Values(counts->begin(), counts->end());
}

void Health::NoteStopping() { stopping_ = true; }

absl::Status Health::Readiness() const {
  if (stopping_) return absl::UnavailableError("the server is stopping");
  if (database_up_ || models_.usage().models > 0) return absl::OkStatus();
  return absl::UnavailableError("the database is unreachable, and no model is loaded");
}

}  // namespace maitre
