// A training with promote_unless_worse, as a worker runs it.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/learning.h"
#include "engine/records/stray_counts.h"
#include "storage/operations/queue.h"

namespace maitre {

// What the new version is checked against.
struct LiveVersion {
  // None if the request names no live version, or that has been deleted since.
  static absl::StatusOr<std::optional<LiveVersion>> Load(storage::Database& database,
                                                         const storage::Assignment& assignment);

  v1::Model model;
  std::string artifact;  // Only of tastes, and empty if it is damaged.
  // What it learned from. None if that is the new version's revision, or no longer exists.
  std::optional<Snapshot> data;
  // Of that revision and of the new version's. Only for tastes, and if there is `data`.
  StrayCounts strays;
  StrayCounts fresh_strays;
};

// The version that is live now, if training would only make it again.
absl::StatusOr<std::optional<v1::Model>> FindSameVersion(storage::Database& database,
                                                         const Registry& registry,
                                                         const storage::Assignment& assignment);

// Checks and trains. The result is ready for storage::PublishRetrained.
absl::StatusOr<storage::Retrained> Retrain(const Registry& registry,
                                           const v1::TrainRequest& request, Snapshot snapshot,
                                           std::optional<LiveVersion> live,
                                           const Progress& progress);

}  // namespace maitre
