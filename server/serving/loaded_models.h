#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "server/plugin_folders.h"
#include "server/serving/load_cache.h"
#include "server/serving/loaded_model.h"
#include "server/serving/pin.h"
#include "server/serving/traffic.h"
#include "storage/database.h"
#include "storage/inventory.h"

namespace maitre {

// What this server answers from: an inventory of the database, and the models in it that have been
// asked for. A name or alias whose version cannot be loaded is answered by the one before it.
// Safe to call from many threads. Only TryChoose, Freshness and usage never block.
class LoadedModels {
 public:
  struct Usage {
    int64_t models = 0;
    int64_t bytes = 0;
    int64_t budget_bytes = 0;
    // The versions that could not be loaded, and are passed over.
    int64_t refused = 0;
    // These count from the start.
    int64_t loads = 0;
    int64_t load_failures = 0;
    int64_t evictions = 0;
  };

  // Beyond `budget_bytes` it evicts the least recently used models, but never the last. Zero
  // stands for a fifth of the memory that this process may use.
  LoadedModels(storage::Database& database, PluginFolders& plugins, int64_t budget_bytes);

  // Switches to what the database and the plugin folders hold now. The successor of each model in
  // use is loaded first, while requests go on with the old one. If the database fails meanwhile,
  // they go on with it for longer.
  absl::Status Refresh();

  // Call one of these before telling a client of a write. Later requests then see that write. If
  // this server cannot catch up, it refuses those for the dataset or the model until it has.
  void CatchUpOnDataset(const std::string& name);
  void CatchUpOnModel(const std::string& name);
  // The same for a version that has been trained. It does nothing if the version is known here.
  void CatchUpOnVersion(const std::string& name, int32_t version);

  // UNAVAILABLE while requests are refused that this server could answer before: it is behind a
  // write that it took, or has no memory for the newest revision of a model in use.
  absl::Status Freshness() const;

  // Loads the model if need be. A model, dataset or revision that is not known here is looked for
  // in the database.
  absl::StatusOr<Pin> Choose(const Wanted& wanted);
  // The same, but it takes what is not known here not to exist.
  absl::StatusOr<Pin> ChooseKnown(const Wanted& wanted);
  // Nothing if that would take a load or the database, or if the request is in error.
  std::optional<Pin> TryChoose(const Wanted& wanted) const;

  // Loads a version from what is stored now, even if it is in memory or has been refused before.
  absl::Status Verify(const storage::Inventory& inventory, const storage::Inventory::Model& model);

  Usage usage() const;

  // When these models were last asked for a prediction.
  Traffic& traffic() { return traffic_; }

 private:
  using Handle = std::shared_ptr<const LoadedModel>;

  // A loaded model, and the spellings that it answers for or was asked by.
  struct InUse;

  // A version that could not be loaded. It is tried again when it is promoted, when the plugins
  // change, and after a wait that grows.
  struct Refusal {
    absl::Status status;
    storage::Inventory::Model model;
    std::shared_ptr<const Registry> plugins;
    std::chrono::seconds wait;
    std::chrono::steady_clock::time_point next_try;
    // Whether it served an earlier revision, and now lacks only memory. No other version then
    // answers in its place, as that would undo a promotion.
    bool outgrown;
  };

  // Refreshes. If that fails, `forget` takes what may be out of date out of the inventory.
  absl::Status Refresh(const std::function<void(storage::Inventory&)>& forget);
  absl::Status ReadAndSwitch();

  std::shared_ptr<const storage::Inventory> inventory() const;
  bool IsOutgrown(const storage::Inventory::Model& model) const;
  absl::Status RefusalOf(const storage::Inventory::Model& model) const;
  std::optional<Pin> Find(const storage::Inventory& inventory, const Wanted& wanted) const;
  std::mutex& TurnFor(const std::string& name);
  absl::StatusOr<Pin> Load(const storage::Inventory& inventory, const Wanted& wanted);
  // The newest copy of a version in memory that is of an earlier revision, or null.
  Handle Earlier(LoadedModel::Key key) const;
  // Reads a version, and keeps account of how that went.
  absl::StatusOr<Handle> Read(const storage::Inventory& inventory,
                              const storage::Inventory::Model& model, const LoadedModel* earlier);
  void Refuse(const storage::Inventory::Model& model, const absl::Status& status,
              std::shared_ptr<const Registry> plugins, bool served_before);
  void ReviewRefusals(const storage::Inventory& next);

  std::vector<InUse> ListInUse(const storage::Inventory& next) const;
  absl::Status Switch(storage::Inventory next);
  void Tidy();

  storage::Database& database_;
  PluginFolders& plugins_;
  const int64_t budget_bytes_;

  std::shared_mutex switching_;  // A switch holds it alone, and evictions share it.
  std::mutex refreshing_;
  std::atomic<int64_t> refreshes_ = 0;  // How many have begun.
  int64_t last_good_refresh_ = 0;
  // The models loaded outside a switch, which may be out of date or of no use, and how many of them
  // the last switch saw.
  std::atomic<int64_t> arrivals_ = 0;
  int64_t seen_arrivals_ = 0;

  mutable std::mutex mutex_;
  std::shared_ptr<const storage::Inventory> inventory_ = std::make_shared<storage::Inventory>();
  absl::Status behind_;  // Why the inventory lacks something, if it does.
  absl::flat_hash_map<int64_t, Refusal> refusals_;  // By model id.
  std::map<std::string, std::mutex> turns_;         // By name: held while a request loads a model.

  LoadCache<LoadedModel::Key, LoadedModel> cache_;
  std::atomic<int64_t> loads_ = 0;
  std::atomic<int64_t> load_failures_ = 0;
  std::atomic<int64_t> evictions_ = 0;
  std::atomic<bool> untrimmed_ = false;  // Whether a load has left freed pages behind.
  Traffic traffic_;
};

}  // namespace maitre
