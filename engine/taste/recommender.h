#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/pipeline/registry.h"
#include "engine/records/snapshot.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre {

// A trained taste model with the catalogue and the histories of one dataset revision, which may be
// newer than the model's. Immutable, and safe to call from many threads.
class Recommender {
 public:
  // Fails as HoursModel::Load does. Neither the artifact nor the snapshot is needed afterwards.
  static absl::StatusOr<std::unique_ptr<const Recommender>> Load(const Registry& registry,
                                                                 absl::string_view artifact,
                                                                 const Snapshot& snapshot);

  // Checks the request and answers it, complete but for its provenance. Runs on the calling thread
  // and never blocks.
  absl::StatusOr<v1::RecommendResponse> Recommend(const v1::RecommendRequest& request) const;
};

}  // namespace maitre
