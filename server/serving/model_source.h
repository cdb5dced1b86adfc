#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/pipeline/registry.h"
#include "server/serving/loaded_model.h"
#include "storage/models/inventory.h"

namespace maitre {

// A version to load, at the newest revision of its dataset.
struct ModelToLoad {
  LoadedModel::Key key() const { return LoadedModel::KeyOf(model, dataset.newest); }

  storage::Inventory::Model model;
  storage::Inventory::Dataset dataset;
  // The same version at an earlier revision, or null. With it, only the changes need to be read.
  LoadedModel::Handle earlier;
};

// All the I/O of LoadedModels. StoredModels is the real source, and tests have a fake one. It must
// be safe to call from many threads.
class ModelSource {
 public:
  virtual ~ModelSource() = default;

  virtual absl::StatusOr<storage::Inventory> ReadInventory() = 0;

  // The same pointer until the set of plugins changes.
  virtual std::shared_ptr<const Registry> plugins() const = 0;

  virtual absl::StatusOr<LoadedModel::Handle> Load(const ModelToLoad& wanted,
                                                   const Registry& plugins) = 0;

  // Takes the last handles of these models. Freeing them may be slow.
  virtual void Free(std::vector<LoadedModel::Handle> models) = 0;
};

}  // namespace maitre
