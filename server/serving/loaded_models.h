#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/serving/model_source.h"
#include "server/serving/pin.h"
#include "server/serving/serving_policy.h"
#include "server/serving/traffic.h"
#include "storage/models/inventory.h"

namespace maitre {

// The models that this server answers from. ServingPolicy decides what to load and keep, and this
// class carries that out against a ModelSource.
//
// Safe to call from many threads. Its one mutex is never held during I/O, so TryChoose, Freshness
// and usage never block. Threads take turns to read the inventory, and to load the versions of one
// name. A load holds up no other name.
class LoadedModels {
 public:
  using Usage = ServingPolicy::Usage;

  // Beyond `budget_bytes` it evicts the least recently used models, but never the last one.
  LoadedModels(ModelSource& source, int64_t budget_bytes)
      : source_(source), policy_(budget_bytes) {}

  // Moves to what the database and the plugin folders hold now. Requests go on with each model in
  // use until its successor has loaded. If the database fails meanwhile, they go on for longer.
  absl::Status Refresh();

  // Call one of these before telling a client of a write, and later requests will see that write.
  // They wait only for the models that the write affects. If this server cannot catch up, it
  // refuses requests for the dataset or the model until it has.
  void CatchUpOnDataset(const std::string& name) { CatchUp({.dataset = name}); }
  void CatchUpOnModel(const std::string& name) { CatchUp({.model = name}); }
  // The same for a version that has been trained. It does nothing if the version is known here.
  void CatchUpOnVersion(const std::string& name, int32_t version);

  // UNAVAILABLE while requests are refused that this server could answer before: it is behind a
  // write that it took, or has no memory for the newest revision of a model in use.
  absl::Status Freshness() const;

  // Loads the model if need be. A model, dataset or revision that is not known here is looked for
  // in the database.
  absl::StatusOr<Pin> Choose(const Wanted& wanted);
  // The same, but what is not known here is NOT_FOUND at once.
  absl::StatusOr<Pin> ChooseKnown(const Wanted& wanted);
  // Returns nothing if the answer would take a load or the database, or if the request is in error.
  std::optional<Pin> TryChoose(const Wanted& wanted);

  // Loads a version from what is stored now, even if it is in memory or has been refused before.
  absl::Status Verify(const storage::Inventory& inventory, const storage::Inventory::Model& model);

  Usage usage() const;

  // When these models were last asked for a prediction.
  Traffic& traffic() { return traffic_; }

 private:
  class Turn;

  // Runs function(policy_) with the mutex held.
  auto WithPolicy(const auto& function) ABSL_LOCKS_EXCLUDED(mutex_) {
    const absl::MutexLock lock(&mutex_);
    return function(policy_);
  }

  void CatchUp(const ServingPolicy::Write& write);
  // The number that the next read of the inventory will have. That read sees all commits so far.
  int64_t NextRead();
  // Returns once the names that a write affects, or all names, answer from this read or a later
  // one.
  absl::Status AdvanceTo(int64_t read, const ServingPolicy::Write* write);
  absl::Status ReadInventory(int64_t read);
  absl::Status Swap(const std::string& name, int64_t read);
  void RetryRefused();

  // The caller of these two must hold the turn of the model's name.
  absl::StatusOr<ServingPolicy::Choice> LoadChoice(
      absl::FunctionRef<absl::StatusOr<ServingPolicy::Choice>(ServingPolicy&)> choose);
  absl::StatusOr<LoadedModel::Handle> Load(const ModelToLoad& load);

  void FreeUnused();

  ModelSource& source_;
  Traffic traffic_;

  mutable absl::Mutex mutex_;
  ServingPolicy policy_ ABSL_GUARDED_BY(mutex_);
  int64_t reads_begun_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::flat_hash_set<std::string> turns_taken_ ABSL_GUARDED_BY(mutex_);
  absl::CondVar turn_ended_;
};

}  // namespace maitre
