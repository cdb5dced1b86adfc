#include "server/serving/loaded_models.h"

#include <malloc.h>

#include <string>

#include "absl/container/flat_hash_set.h"
#include "engine/records/status.h"
#include "storage/datasets.h"
#include "storage/models.h"

namespace maitre {

using storage::Inventory;

absl::Status LoadedModels::Refresh() {
  const std::lock_guard refreshing(refreshing_);
  const std::shared_ptr<const Inventory> before = inventory();
  ASSIGN_OR_RETURN(const Inventory after, Inventory::Read(database_));
  if (after != *before) {
    LoadSuccessors(*before, after);
    auto next = std::make_shared<const Inventory>(after);
    {
      const std::lock_guard lock(inventory_mutex_);
      inventory_.swap(next);
    }
    DropReplaced(*before, after);
  }
  behind_ = false;
  return absl::OkStatus();
}

void LoadedModels::CatchUp() {
  if (!Refresh().ok()) behind_ = true;
}

absl::StatusOr<Pin> LoadedModels::Choose(const Wanted& wanted) {
  if (!behind_) {
    absl::StatusOr<Pin> pin = Pin::Choose(*inventory(), wanted);
    if (!absl::IsNotFound(pin.status())) return pin;
  }
  RETURN_IF_ERROR(Refresh());
  return Pin::Choose(*inventory(), wanted);
}

std::optional<Pin> LoadedModels::TryChoose(const Wanted& wanted) const {
  if (behind_) return std::nullopt;
  absl::StatusOr<Pin> pin = Pin::Choose(*inventory(), wanted);
  if (!pin.ok()) return std::nullopt;
  return *std::move(pin);
}

absl::StatusOr<std::shared_ptr<const HoursModel>> LoadedModels::LoadHoursModel(const Pin& pin) {
  return hours_models_.FindOrLoad(
      pin.model_id, [&]() -> absl::StatusOr<std::unique_ptr<const HoursModel>> {
        ASSIGN_OR_RETURN(const std::string artifact,
                         storage::LoadArtifact(database_, pin.model_id));
        return HoursModel::Load(registry_, artifact);
      });
}

absl::StatusOr<std::shared_ptr<const Recommender>> LoadedModels::LoadRecommender(const Pin& pin) {
  return recommenders_.FindOrLoad(
      pin.key(), [&]() -> absl::StatusOr<std::unique_ptr<const Recommender>> {
        ASSIGN_OR_RETURN(const std::string artifact,
                         storage::LoadArtifact(database_, pin.model_id));
        ASSIGN_OR_RETURN(const Snapshot snapshot, storage::LoadSnapshot(database_, pin.data));
        return Recommender::Load(registry_, artifact, snapshot);
      });
}

std::shared_ptr<const Inventory> LoadedModels::inventory() const {
  const std::lock_guard lock(inventory_mutex_);
  return inventory_;
}

// A successor that fails to load here gives its error to the first request that wants it.
void LoadedModels::LoadSuccessors(const Inventory& before, const Inventory& after) {
  for (const auto& [name, versions] : before.models) {
    const Wanted newest = {.task = versions.rbegin()->second.task, .model = name};
    const absl::StatusOr<Pin> old = Pin::Choose(before, newest);
    const absl::StatusOr<Pin> successor = Pin::Choose(after, newest);
    if (!old.ok() || !successor.ok()) continue;
    if (hours_models_.Find(old->model_id)) LoadHoursModel(*successor).IgnoreError();
    const std::shared_ptr<const Recommender> in_use = recommenders_.Find(old->key());
    if (in_use && !UpdateRecommender(*in_use, *old, *successor).ok())
      LoadRecommender(*successor).IgnoreError();
  }
}

absl::Status LoadedModels::UpdateRecommender(const Recommender& recommender, const Pin& old,
                                             const Pin& successor) {
  const auto update = [&]() -> absl::StatusOr<std::unique_ptr<const Recommender>> {
    if (old.model_id != successor.model_id) return absl::FailedPreconditionError("a new model");
    ASSIGN_OR_RETURN(const std::optional<std::vector<std::string>> ids,
                     storage::ChangedBusinesses(database_, old.data.revision, successor.data));
    if (!ids) return absl::FailedPreconditionError("the changes are unknown");
    ASSIGN_OR_RETURN(const Snapshot changes,
                     storage::LoadSnapshot(database_, successor.data, *ids));
    return recommender.Updated(changes);
  };
  return recommenders_.FindOrLoad(successor.key(), update).status();
}

// Keeps an older version only if it was older before too, and so was asked for by its number.
void LoadedModels::DropReplaced(const Inventory& before, const Inventory& after) {
  absl::flat_hash_set<int64_t> ids;
  absl::flat_hash_set<Pin::Key> keys;
  for (const auto& [name, versions] : after.models) {
    const Inventory::Model* was_newest = before.Find({name});
    for (const auto& [version, model] : versions) {
      if (was_newest && was_newest->id == model.id && version != versions.rbegin()->first) continue;
      ids.insert(model.id);
      keys.insert(Pin{.model_id = model.id, .data = after.datasets.at(model.dataset)}.key());
    }
  }
  hours_models_.KeepOnly([&](int64_t id) { return ids.contains(id); });
  recommenders_.KeepOnly([&](const Pin::Key& key) { return keys.contains(key); });
  malloc_trim(0);  // glibc would otherwise keep the freed pages.
}

}  // namespace maitre
