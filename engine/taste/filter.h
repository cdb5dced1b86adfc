#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/taste/listing.h"
#include "maitre/v1/recommendation.pb.h"

namespace maitre {

// The parts of a RestaurantFilter that judge one restaurant by itself, for one request.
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

  // The minute of the restaurant's own week that is asked about. None if its zone is unknown.
  std::optional<int> MinuteAt(const Listing& listing) const;

  // None unless a circle is asked for, and the restaurant has coordinates.
  std::optional<double> DistanceKm(const Listing& listing) const;

 private:
  explicit Filter(const v1::RestaurantFilter& asked) : asked_(&asked) {}

  const v1::RestaurantFilter* asked_;
  std::string city_;
  std::vector<std::string> categories_;
  std::optional<int> local_minute_;
};

}  // namespace maitre
