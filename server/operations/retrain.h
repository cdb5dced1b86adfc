// Runs a training request that has promote_unless_worse set. This code runs in a worker process.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/learning.h"
#include "storage/operations/queue.h"

namespace maitre {

// The version that is live, which the new version is checked against.
struct LiveVersion {
  // Returns nothing if the request names no live version, or if that version has been deleted.
  static absl::StatusOr<std::optional<LiveVersion>> Load(storage::Database& database,
                                                         const storage::Assignment& assignment);

  v1::Model model;
  // The stored model. It is loaded only for the taste task, and is empty if it is damaged.
  std::string artifact;
  // Its training data. Absent if the new version uses the same revision, or the revision is gone.
  std::optional<Snapshot> data;
};

// Returns the live version if it has the same data, recipe, plugins and seed as the request, so
// that training would only repeat it.
absl::StatusOr<std::optional<v1::Model>> FindSameVersion(storage::Database& database,
                                                         const Registry& registry,
                                                         const storage::Assignment& assignment);

// Checks the request against the live version, if there is one, and then trains the new version.
// The result is ready for storage::PublishRetrained.
absl::StatusOr<storage::Retrained> Retrain(const Registry& registry,
                                           const v1::TrainRequest& request, Snapshot snapshot,
                                           std::optional<LiveVersion> live,
                                           const Progress& progress);

}  // namespace maitre
