#pragma once

#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "maitre/v1/prediction.pb.h"
#include "maitre/v1/recommendation.pb.h"
#include "server/serving/loaded_models.h"
#include "server/serving/recent_cache.h"
#include "storage/postgres/database.h"

namespace maitre {

// Answers the two questions. Safe to call from many threads. A call that begins with Try answers
// from memory without blocking, or gives nothing; the caller then makes the plain call, on a thread
// that may block.
class Predictor {
 public:
  // All that a stored restaurant's answer depends on: the pin, its id and the serialised options.
  using WeekKey = std::tuple<Pin::Key, std::string, std::string>;

  Predictor(storage::Database& database, LoadedModels& models);

  std::optional<absl::StatusOr<v1::RecommendResponse>> TryRecommend(
      const v1::RecommendRequest& request) const;
  absl::StatusOr<v1::RecommendResponse> Recommend(const v1::RecommendRequest& request);

  std::optional<v1::PredictHoursResponse> TryPredictHours(const v1::PredictHoursRequest& request);
  absl::StatusOr<v1::PredictHoursResponse> PredictHours(const v1::PredictHoursRequest& request);

  // Passes each answer to `send`, in order, and is CANCELLED once that returns false. Holds the
  // reviews of only a few hundred restaurants at a time.
  absl::Status BatchPredictHours(const v1::BatchPredictHoursRequest& request,
                                 const std::function<bool(const v1::PredictHoursResponse&)>& send);

 private:
  // The model that infers hours for a filter, at the revision of `taste`. None if the filter needs
  // none, or names none and there is no default.
  absl::StatusOr<std::optional<Pin>> ChooseHours(const v1::RestaurantFilter& filter,
                                                 const Pin& taste);
  // Gives `take` each id's position and its answer with no options, in any order.
  absl::Status ForEachWeek(const Pin& pin, absl::Span<const std::string> ids,
                           absl::FunctionRef<void(size_t, const v1::PredictHoursResponse&)> take);
  // A restaurant that has likely closed for good gets no hours.
  absl::StatusOr<std::vector<Intervals>> InferHours(const Pin& pin,
                                                    absl::Span<const std::string> ids);
  // Gives recommendations their chance of having closed for good.
  absl::Status AddClosures(const Pin& pin, v1::RecommendResponse& response);

  storage::Database& database_;
  LoadedModels& models_;
  RecentCache<WeekKey, v1::PredictHoursResponse> weeks_;
};

}  // namespace maitre
