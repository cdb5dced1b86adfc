#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/taste/serving/listing.h"
#include "maitre/v1/recommendation.pb.h"

namespace maitre {

// The parts of a RestaurantFilter that judge one restaurant by its listing, for one request. A
// listing has no attributes, so those are only checked here. Facets finds the restaurants that have
// them.
class Filter {
 public:
  enum class Verdict { kPasses, kFails, kNoCoordinates, kNoTimeZone, kNoHours };

  // INVALID_ARGUMENT names the field at fault. The message must outlive the result.
  static absl::StatusOr<Filter> Check(const v1::RestaurantFilter& asked);

  bool asks_open() const { return asked_->open_case() != v1::RestaurantFilter::OPEN_NOT_SET; }
  bool passes_all() const {
    return city_.empty() && categories_.empty() && !asked_->has_near() && !asks_open();
  }

  // A restaurant that fails any part fails, whatever else is unknown of it.
  Verdict Judge(const Listing& listing) const;

  // A quick test that is true for most restaurants that fail by city, category or distance. It is
  // never true for one that passes.
  bool RulesOut(const ListingSummary& summary) const {
    float square = 0;
    for (size_t i = 0; i < summary.point.size(); ++i)
      square += (summary.point[i] - wanted_.point[i]) * (summary.point[i] - wanted_.point[i]);
    return (!city_.empty() && summary.city != wanted_.city) ||
           (wanted_.categories != 0 && (summary.categories & wanted_.categories) == 0) ||
           (square > squared_reach_ && summary.has_point);
  }
  // True if the restaurant may lack data that the filter needs, so that Judge must be asked.
  // Missing hours do not count if they can be inferred.
  bool MayLackData(const ListingSummary& summary, bool infers_hours) const {
    return (wanted_.has_point && !summary.has_point) || (wanted_.has_zone && !summary.has_zone) ||
           (wanted_.has_all_hours && !summary.has_all_hours && !infers_hours);
  }

  // The minute of the restaurant's own week that is asked about. None if its zone is unknown.
  std::optional<int> MinuteAt(const Listing& listing) const;

  // The distance from the circle's centre. Nothing unless a circle is asked for and the restaurant
  // has coordinates.
  std::optional<double> DistanceKm(const Listing& listing) const;

 private:
  explicit Filter(const v1::RestaurantFilter& asked) : asked_(&asked) {}

  const v1::RestaurantFilter* asked_;
  std::string city_;
  std::vector<std::string> categories_;
  std::optional<int> local_minute_;
  ListingSummary wanted_;           // What is asked for, and what a listing needs to be judged.
  float squared_reach_ = INFINITY;  // The squared radius around wanted_.point.
};

}  // namespace maitre
