#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "absl/status/statusor.h"
#include "engine/hours/hours_model.h"
#include "engine/pipeline/registry.h"
#include "engine/taste/recommender.h"
#include "server/serving/load_cache.h"
#include "server/serving/pin.h"
#include "storage/database.h"
#include "storage/inventory.h"

namespace maitre {

// What this server answers from: an inventory of the database, and the models in it that have been
// asked for. Safe to call from many threads. Calls that begin with Try never block; the others may.
class LoadedModels {
 public:
  LoadedModels(storage::Database& database, const Registry& registry)
      : database_(database), registry_(registry) {}

  // Switches to what the database holds now. The successor of each model in use is loaded first,
  // while requests go on with the old one. On failure they go on with it for longer.
  absl::Status Refresh();

  // Makes every later request see the writes that have been committed so far. Call it before
  // telling a client of a write.
  void CatchUp();

  // A model or dataset that is not known here is looked for in the database.
  absl::StatusOr<Pin> Choose(const Wanted& wanted);
  // Nothing if that would take the database, or if the request is in error.
  std::optional<Pin> TryChoose(const Wanted& wanted) const;

  absl::StatusOr<std::shared_ptr<const HoursModel>> LoadHoursModel(const Pin& pin);
  absl::StatusOr<std::shared_ptr<const Recommender>> LoadRecommender(const Pin& pin);
  // Null unless it is loaded.
  std::shared_ptr<const Recommender> TryRecommender(const Pin& pin) const {
    return recommenders_.Find(pin.key());
  }

 private:
  std::shared_ptr<const storage::Inventory> inventory() const;
  void LoadSuccessors(const storage::Inventory& before, const storage::Inventory& after);
  // Loads the successor by reading only the businesses that changed, if its model is the same.
  absl::Status UpdateRecommender(const Recommender& recommender, const Pin& old,
                                 const Pin& successor);
  void DropReplaced(const storage::Inventory& before, const storage::Inventory& after);

  storage::Database& database_;
  const Registry& registry_;

  std::mutex refreshing_;
  // Whether a client may know of a write that the inventory lacks.
  std::atomic<bool> behind_ = true;
  mutable std::mutex inventory_mutex_;
  std::shared_ptr<const storage::Inventory> inventory_ = std::make_shared<storage::Inventory>();

  LoadCache<int64_t, HoursModel> hours_models_;  // By model id, as they serve any dataset.
  LoadCache<Pin::Key, Recommender> recommenders_;
};

}  // namespace maitre
