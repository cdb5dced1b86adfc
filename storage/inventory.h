#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "maitre/v1/recipe.pb.h"
#include "storage/database.h"
#include "storage/datasets.h"
#include "storage/models.h"

namespace maitre::storage {

// Which models and dataset revisions existed at one moment. Small enough to read at every change.
struct Inventory {
  struct Model {
    int64_t id = 0;  // Never used twice.
    std::string name;
    int32_t version = 0;
    v1::Task task = v1::TASK_UNSPECIFIED;
    std::string dataset;

    bool operator==(const Model&) const = default;
  };

  static absl::StatusOr<Inventory> Read(Database& database);

  // The version named, or else the newest. Null if there is none.
  const Model* Find(const ModelName& model) const;

  bool operator==(const Inventory&) const = default;

  // By name, then version.
  std::map<std::string, std::map<int32_t, Model>> models;
  // The newest revision of each dataset, by name.
  std::map<std::string, DatasetRevision> datasets;
};

}  // namespace maitre::storage
