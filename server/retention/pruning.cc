#include "server/retention/pruning.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "base/pause.h"
#include "base/status.h"
#include "engine/records/steady_time.h"
#include "server/log.h"
#include "server/serving/promotion.h"
#include "storage/models/aliases.h"
#include "storage/postgres/interruption.h"
#include "storage/retention/policy.h"
#include "storage/retention/revisions.h"

namespace maitre {
namespace {

// With nothing to prune, a round is a few quick queries.
constexpr absl::Duration kShortestPause = absl::Seconds(5);
// A pause is this many times as long as the round before it, so pruning takes at most 2% of the
// time, unless a round lasts for over a minute.
constexpr int kPausePerWork = 50;
constexpr absl::Duration kLongestPause = absl::Hours(1);

absl::StatusOr<v1::PruneModelResponse> PruneVersions(storage::Database& database,
                                                     LoadedModels& models, const std::string& name,
                                                     const v1::PruneResponse& run) {
  v1::PruneModelRequest request;
  request.set_name(name);
  request.set_keep(run.policy().versions());
  request.set_dry_run(true);
  const absl::Duration keep_for = storage::KeepFor(run.policy());
  // Finding the version that serves may load it, so that waits until something could go.
  ASSIGN_OR_RETURN(v1::PruneModelResponse at_most,
                   storage::Prune(database, request, /*serving=*/0, keep_for));
  if (at_most.deleted_versions().empty()) return at_most;
  request.set_dry_run(run.dry_run());
  return PruneModel(database, models, request, {}, keep_for);
}

// Adds to `run` each model's part, and returns the versions that go, as NAME@VERSION. One name's
// failure is noted in `failure`, and does not keep the others from being pruned.
absl::StatusOr<std::vector<std::string>> PruneModels(storage::Database& database,
                                                     LoadedModels& models, v1::PruneResponse& run,
                                                     absl::Status& failure) {
  ASSIGN_OR_RETURN(const auto names, storage::ModelsToPrune(database, run.policy()));
  std::vector<std::string> going;
  for (const std::string& name : names) {
    const absl::StatusOr<v1::PruneModelResponse> pruned =
        PruneVersions(database, models, name, run);
    if (!pruned.ok()) {
      if (!absl::IsNotFound(pruned.status())) failure.Update(At(name, pruned.status()));
      continue;
    }
    v1::PruneResponse::OfModel& model = *run.add_models();
    model.set_name(name);
    *model.mutable_deleted_versions() = pruned->deleted_versions();
    *model.mutable_spared_versions() = pruned->spared_versions();
    model.set_freed_bytes(pruned->freed_bytes());
    for (const int32_t version : model.deleted_versions())
      going.push_back(absl::StrCat(name, "@", version));
    if (!run.dry_run() && !model.deleted_versions().empty()) models.CatchUpOnModel(name);
  }
  return going;
}

// Old revisions of a dataset with live writes go in every round, so only deletions are logged.
void LogDeletions(const v1::PruneResponse& run) {
  for (const v1::PruneResponse::OfModel& model : run.models()) {
    for (const int32_t version : model.deleted_versions())
      LogInfo(absl::StrCat("pruned the model ", model.name(), "@", version));
  }
  for (const v1::PruneResponse::OfDataset& dataset : run.datasets()) {
    if (dataset.records_deleted() == 0) continue;
    LogInfo(absl::StrCat("pruned ", dataset.records_deleted(), " old records of the dataset ",
                         dataset.name()));
  }
}

}  // namespace

absl::StatusOr<v1::PruneResponse> Prune(storage::Database& database, LoadedModels& models,
                                        const v1::PruneRequest& request) {
  v1::PruneResponse run;
  run.set_dry_run(request.dry_run());
  ASSIGN_OR_RETURN(*run.mutable_policy(), request.has_policy()
                                              ? storage::CompletePolicy(request.policy())
                                              : storage::GetPolicy(database));
  const v1::RetentionPolicy& policy = run.policy();
  absl::Status failure;
  ASSIGN_OR_RETURN(const std::vector<std::string> going,
                   PruneModels(database, models, run, failure));
  ASSIGN_OR_RETURN(const auto datasets, storage::DatasetsToPrune(database, policy));
  for (const std::string& name : datasets) {
    absl::StatusOr<v1::PruneResponse::OfDataset> pruned =
        run.dry_run() ? storage::PreviewPruning(database, name, policy, going)
                      : storage::PruneRevisions(database, name, policy);
    if (pruned.ok()) {
      *run.add_datasets() = *std::move(pruned);
    } else if (!absl::IsNotFound(pruned.status())) {
      failure.Update(At(name, pruned.status()));
    }
  }
  ASSIGN_OR_RETURN(const int32_t operations,
                   storage::PruneOperations(database, policy, run.dry_run()));
  run.set_operations_deleted(operations);
  if (!run.dry_run()) LogDeletions(run);
  RETURN_IF_ERROR(failure);
  return run;
}

void KeepPruning(const std::stop_token& stop, storage::Database& database, LoadedModels& models) {
  const storage::Interruption interruption(stop);
  absl::Status last;
  for (absl::Duration pause = kShortestPause; Pause(absl::ToChronoMilliseconds(pause), stop);) {
    const absl::Duration start = SteadyNow();
    const absl::Status status = Prune(database, models, {}).status();
    // The server reports by itself that the database is away.
    const bool is_news = !status.ok() && status != last && !absl::IsUnavailable(status);
    if (is_news && !stop.stop_requested()) LogWarning(At("pruning", status).message());
    last = status;
    const absl::Duration work = status.ok() ? SteadyNow() - start : absl::ZeroDuration();
    pause = std::clamp(kPausePerWork * work, kShortestPause, kLongestPause);
  }
}

}  // namespace maitre
