#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "maitre/v1/recipe.pb.h"
#include "storage/datasets/datasets.h"
#include "storage/models/models.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// Which models, aliases and dataset revisions existed at one moment. It is small enough to read
// after every change.
class Inventory {
 public:
  struct Model {
    // "NAME@VERSION".
    std::string Reference() const { return ModelName{name, version}.ToString(); }

    int64_t id = 0;  // Never used twice.
    std::string name;
    int32_t version = 0;
    v1::Task task = v1::TASK_UNSPECIFIED;
    std::string dataset;
    int64_t size_bytes = 0;
    int64_t last_promotion = 0;  // Grows whenever an alias is moved to it.
  };

  // A dataset at its newest revision.
  struct Dataset {
    DatasetRevision newest;
    int64_t business_count = 0;
    int64_t review_count = 0;
    int64_t event_count = 0;
  };

  static absl::StatusOr<Inventory> Read(Database& database);

  // Add the versions newest first, and then the history of each alias, latest first.
  void AddVersion(const Model& model);
  void AddToAlias(const std::string& name, const std::string& alias, int32_t version);

  // The version that a reference stands for, then those that it stood for before, latest first.
  // Empty if there is none. A reference is a name in the form that ModelName::ToString gives.
  absl::Span<const Model> History(absl::string_view reference) const;

  // The first of those versions, or null.
  const Model* Find(const ModelName& model) const;

  // A model's NAME, and each of its NAME@VERSION and NAME@ALIAS.
  absl::Span<const std::string> ReferencesTo(absl::string_view name) const;

  absl::flat_hash_map<std::string, Dataset> datasets;

 private:
  // Creates the reference if it is new.
  std::vector<Model>& MutableHistory(const ModelName& reference);

  absl::flat_hash_map<std::string, std::vector<Model>> histories_;         // By reference.
  absl::flat_hash_map<std::string, std::vector<std::string>> references_;  // By name.
};

}  // namespace maitre::storage
