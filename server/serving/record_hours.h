#pragma once

#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "maitre/v1/prediction_service.pb.h"
#include "server/serving/loaded_models.h"

namespace maitre {

// The hours of the restaurants in a stream of records, in the order of their ids. `read` puts the
// next message in its argument, or gives false at the end.
absl::StatusOr<std::vector<v1::PredictHoursResponse>> PredictRecordHours(
    LoadedModels& models, const std::function<bool(v1::PredictRecordHoursRequest&)>& read);

}  // namespace maitre
