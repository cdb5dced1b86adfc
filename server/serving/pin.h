#pragma once

#include <cstdint>
#include <string>
#include <tuple>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "maitre/v1/prediction.pb.h"
#include "maitre/v1/recipe.pb.h"
#include "storage/inventory.h"

namespace maitre {

// The name that a task's model has unless it is given another.
absl::string_view DefaultModelName(v1::Task task);

// FAILED_PRECONDITION unless the task of the model `name` is the one wanted.
absl::Status CheckTask(absl::string_view name, v1::Task task, v1::Task wanted);

// What a request asks to be answered from. An empty name takes its default.
struct Wanted {
  v1::Task task;
  absl::string_view model;
  absl::string_view dataset;
};

// The one model version and the one dataset revision that answer a request.
struct Pin {
  // Made of ids that are never used twice, so what is cached under it cannot go stale.
  using Key = std::tuple<int64_t, int64_t, int32_t>;

  static absl::StatusOr<Pin> Choose(const storage::Inventory& inventory, const Wanted& wanted);

  Key key() const { return {model_id, data.dataset_id, data.revision}; }

  int64_t model_id = 0;
  storage::DatasetRevision data;
  v1::Provenance provenance;
};

}  // namespace maitre
