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
  // Returns nothing if the request names no live version, or if that version has been deleted.
  static absl::StatusOr<std::optional<LiveVersion>> Load(storage::Database& database,
                                                         const storage::Assignment& assignment);

  v1::Model model;
  std::string artifact;  // Loaded only for a taste model. Empty if it is damaged.
  // The data that it learned from. Absent if the new version uses the same, or if it is deleted.
  std::optional<Snapshot> data;
  // The records that name unknown businesses, in `data` and in the new version's revision. They
  // are counted only for a taste model, and only if `data` is set.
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
