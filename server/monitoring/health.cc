#include "server/monitoring/health.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/pause.h"
#include "server/log.h"
#include "storage/admin/write_check.h"
#include "storage/operations/operations.h"
#include "storage/postgres/interruption.h"

namespace maitre {
namespace {

using std::chrono::seconds;

// How often the ports are checked, and how often a failed test write is repeated.
constexpr seconds kCheckPeriod(2);
// Test writes are less frequent while they succeed, because each makes PostgreSQL flush its log.
constexpr seconds kWritePeriod(5);
// Long enough for a commit to wait behind the checkpoint of a large import.
constexpr seconds kLongestWrite(10);

void AddModelMetrics(const LoadedModels& models, Metrics& metrics) {
  using Usage = LoadedModels::Usage;
  const auto read = [&models](int64_t Usage::*field) {
    return [&models, field] { return models.usage().*field; };
  };
  metrics.AddGauge("maitre_models_loaded", "Model versions in memory.", read(&Usage::models));
  metrics.AddGauge("maitre_models_loaded_bytes", "Estimated memory of those models.",
                   read(&Usage::bytes));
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
                   [this] { return Readiness(Calls::kAll).ok(); });
  metrics.AddGauge("maitre_ready_to_predict", "1 while /readyz/predictions succeeds.",
                   [this] { return Readiness(Calls::kPredictions).ok(); });
  metrics.AddGauge("maitre_database_up", "1 if the last poll reached the database.",
                   [this] { return database_up_.load(); });
  metrics.AddGauges("maitre_operations", "Operations in the database, at the last poll.", "state",
                    [this] {
                      const std::lock_guard lock(mutex_);
                      return operations_;
                    });
  AddModelMetrics(models, metrics);
}

void Health::StartChecks(std::function<absl::Status()> check_ports, std::function<void()> checked) {
  writer_ = std::jthread([this, checked](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const bool written = CheckWriting(stop);
      checked();
      Pause(written ? kWritePeriod : kCheckPeriod, stop);
    }
  });
  checker_ = std::jthread([this, check_ports = std::move(check_ports),
                           checked = std::move(checked)](const std::stop_token& stop) {
    while (Pause(kCheckPeriod, stop)) {
      absl::Status ports = check_ports();
      {
        const std::lock_guard lock(mutex_);
        Store(std::move(ports), "the ports accept connections again", ports_);
      }
      EndOverdueWrite();
      checked();
    }
  });
}

void Health::StopChecks() {
  checker_ = {};
  writer_ = {};
}

bool Health::CheckWriting(const std::stop_token& stop) {
  const RunningWrite write;
  {
    const std::lock_guard lock(mutex_);
    running_write_ = write;
  }
  const std::stop_callback stopping(stop, [&write] { write.stop.request_stop(); });
  const storage::Interruption interruption(write.stop.get_token());
  const absl::Status written = storage::CheckWriting(database_);

  const std::lock_guard lock(mutex_);
  running_write_.reset();
  if (write.stop.stop_requested()) return false;
  Store(written.ok() ? written
                     : absl::UnavailableError(
                           absl::StrCat("cannot write to the database: ", written.message())),
        "the database takes writes again", writing_);
  return written.ok();
}

// The server becomes unready without waiting for the write, which may be stuck in connecting.
void Health::EndOverdueWrite() {
  const std::lock_guard lock(mutex_);
  if (!running_write_ || Clock::now() - running_write_->start < kLongestWrite) return;
  running_write_->stop.request_stop();
  Store(absl::DeadlineExceededError(
            absl::StrCat("cannot write to the database: a test write has not finished in ",
                         kLongestWrite.count(), " seconds")),
        "", writing_);
}

void Health::Store(absl::Status outcome, const char* recovered, absl::Status& kept) {
  if (kept.ok() && !outcome.ok())
    LogWarning("not ready", {{"error", std::string(outcome.message())}});
  if (!kept.ok() && outcome.ok()) LogInfo(recovered);
  kept = std::move(outcome);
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

absl::Status Health::Readiness(Calls calls) const {
  if (stopping_) return absl::UnavailableError("the server is stopping");
  if (const std::lock_guard lock(mutex_); !ports_.ok())
    return absl::UnavailableError(ports_.message());
  if (absl::Status fresh = models_.Freshness(); !fresh.ok()) return fresh;
  if (calls == Calls::kPredictions && models_.usage().models > 0) return absl::OkStatus();
  const std::lock_guard lock(mutex_);
  if (calls == Calls::kPredictions) {
    // If the database hangs, no read fails, so only an overdue test write shows it.
    if (database_up_ && !absl::IsDeadlineExceeded(writing_)) return absl::OkStatus();
    return absl::UnavailableError("the database is unreachable, and no model is loaded");
  }
  if (!writing_.ok()) return absl::UnavailableError(writing_.message());
  return database_up_ ? absl::OkStatus() : absl::UnavailableError("the database is unreachable");
}

}  // namespace maitre
