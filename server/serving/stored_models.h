#pragma once

#include <atomic>

#include "server/plugin_folders.h"
#include "server/serving/model_source.h"
#include "storage/postgres/database.h"

namespace maitre {

// Reads models from PostgreSQL. Its work serves every caller, so no caller's Interruption stops it.
// Otherwise a client with a short deadline would never get a large model.
class StoredModels : public ModelSource {
 public:
  StoredModels(storage::Database& database, PluginFolders& plugins)
      : database_(database), plugins_(plugins) {}

  absl::StatusOr<storage::Inventory> ReadInventory() override;
  std::shared_ptr<const Registry> plugins() const override { return plugins_.registry(); }
  // An error names the version, and any plugin that this server lacks.
  absl::StatusOr<LoadedModel::Handle> Load(const ModelToLoad& wanted,
                                           const Registry& plugins) override;
  void Free(std::vector<LoadedModel::Handle> models) override;

 private:
  storage::Database& database_;
  PluginFolders& plugins_;
  std::atomic<bool> needs_trim_ = false;  // Whether a load has left freed pages in the heap.
};

}  // namespace maitre
