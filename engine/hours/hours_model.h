#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/pipeline/registry.h"
#include "engine/records/snapshot.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre {

// A trained model of opening hours. Immutable, and safe to call from many threads.
class HoursModel {
 public:
  // DATA_LOSS if the artifact is damaged; FAILED_PRECONDITION if it needs a plugin or a format
  // that this build lacks. The artifact is not needed afterwards.
  static absl::StatusOr<std::unique_ptr<const HoursModel>> Load(const Registry& registry,
                                                                absl::string_view artifact);

  // One answer for each of snapshot.businesses(), complete but for its provenance. An answer does
  // not depend on which other businesses are asked about with it.
  absl::StatusOr<std::vector<v1::PredictHoursResponse>> Predict(const Snapshot& snapshot) const;
};

}  // namespace maitre
