#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "maitre/v1/recipe.pb.h"
#include "storage/database.h"
#include "storage/datasets.h"
#include "storage/models.h"

namespace maitre::storage {

// Which models, aliases and dataset revisions existed at one moment. Small enough to read at every
// change.
struct Inventory {
  struct Model {
    // "NAME@VERSION".
    std::string Spelling() const { return ModelName{name, version}.ToString(); }

    int64_t id = 0;  // Never used twice.
    std::string name;
    int32_t version = 0;
    v1::Task task = v1::TASK_UNSPECIFIED;
    std::string dataset;
    int64_t size_bytes = 0;
    int64_t last_promotion = 0;  // Grows whenever an alias is moved to it.

    bool operator==(const Model&) const = default;
  };

  // At its newest revision.
  struct Dataset {
    DatasetRevision newest;
    int64_t business_count = 0;
    int64_t review_count = 0;
    int64_t event_count = 0;

    bool operator==(const Dataset&) const = default;
  };

  static absl::StatusOr<Inventory> Read(Database& database);

  // The version that a name stands for, then those that it stood for before, latest first. Empty if
  // there is none. `spelling` is as ModelName::ToString gives it.
  absl::Span<const Model> Lineage(absl::string_view spelling) const;

  // The first of those, or null.
  const Model* Find(const ModelName& model) const;

  bool operator==(const Inventory&) const = default;

  // The lineage of every NAME, NAME@VERSION and NAME@ALIAS.
  absl::flat_hash_map<std::string, std::vector<Model>> models;
  absl::flat_hash_map<std::string, Dataset> datasets;
};

}  // namespace maitre::storage
