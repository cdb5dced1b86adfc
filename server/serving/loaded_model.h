#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <tuple>

#include "absl/status/statusor.h"
#include "engine/hours/hours_model.h"
#include "engine/pipeline/registry.h"
#include "engine/taste/recommender.h"
#include "storage/database.h"
#include "storage/inventory.h"

namespace maitre {

// One version in memory, which has answered a request. A model of hours serves any dataset; one of
// tastes holds one revision of its own.
struct LoadedModel {
  // The model's id and, for tastes, the revision's number and time.
  using Key = std::tuple<int64_t, int32_t, int64_t>;

  static Key KeyOf(const storage::Inventory::Model& model, storage::DatasetRevision data) {
    return model.task == v1::HOURS ? Key(model.id, 0, 0)
                                   : Key(model.id, data.revision, data.made_at);
  }

  // Given the same version at an `earlier` revision, reads only the businesses that have
  // changed, if it can. An error names the version, and any plugin that it lacks.
  static absl::StatusOr<std::unique_ptr<const LoadedModel>> Load(
      storage::Database& database, const Registry& registry, const storage::Inventory::Model& model,
      const storage::Inventory::Dataset& dataset, const LoadedModel* earlier = nullptr);

  Key key() const { return KeyOf(stored, data); }

  storage::Inventory::Model stored;
  storage::DatasetRevision data;
  // The one for its task is set.
  std::unique_ptr<const HoursModel> hours;
  std::unique_ptr<const Recommender> recommender;
  // An estimate of the memory that it holds.
  int64_t bytes = 0;
  // Whether a request has named it by its number, and so may want it after an alias has left it.
  mutable std::atomic<bool> asked_by_number = false;
  // Whether a later revision was made from it, and so shares nearly all of its memory.
  mutable std::atomic<bool> updated = false;
};

// Whether loading again could succeed with no change to what is stored or to the plugins.
bool IsPassing(const absl::Status& failure);

bool IsOutOfMemory(const absl::Status& failure);

}  // namespace maitre
