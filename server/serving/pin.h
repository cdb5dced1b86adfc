#pragma once

#include <cstdint>
#include <memory>
#include <tuple>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "maitre/v1/prediction.pb.h"
#include "maitre/v1/recipe.pb.h"
#include "server/serving/loaded_model.h"
#include "storage/datasets/datasets.h"

namespace maitre {

// The name that a task's model has unless it is given another.
absl::string_view DefaultModelName(v1::Task task);

// FAILED_PRECONDITION unless the task of the model `name` is the one wanted.
absl::Status CheckTask(absl::string_view name, v1::Task task, v1::Task wanted);

// The model and the dataset that a request asks for. An empty name stands for the default.
struct Wanted {
  // NAME, NAME@VERSION or NAME@ALIAS.
  absl::string_view reference() const { return model.empty() ? DefaultModelName(task) : model; }
  absl::string_view name() const { return reference().substr(0, reference().find('@')); }
  absl::string_view DatasetFor(const storage::Inventory::Model& version) const {
    return dataset.empty() ? version.dataset : dataset;
  }

  v1::Task task;
  absl::string_view model;
  absl::string_view dataset;
  int32_t min_revision = 0;
};

// The one model version and the one dataset revision that answer a request. The model stays in
// memory while a pin holds it, even if it is replaced, evicted or deleted.
struct Pin {
  // Identifies the model and the revision. Their ids are never used twice, so an answer that is
  // cached under it cannot go stale.
  using Key = std::tuple<int64_t, int64_t, int32_t, int64_t>;

  Key key() const { return {model_id, data.dataset_id, data.revision, data.made_at}; }

  // Call only the one for the model's task.
  const HoursModel& hours_model() const { return *model->hours; }
  const Recommender& recommender() const { return *model->recommender; }

  int64_t model_id = 0;
  storage::DatasetRevision data;
  v1::Provenance provenance;
  std::shared_ptr<const LoadedModel> model;
};

}  // namespace maitre
