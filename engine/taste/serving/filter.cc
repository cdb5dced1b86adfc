#include "engine/taste/serving/filter.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace maitre {
namespace {

constexpr int kMaxCategories = 100;
constexpr int kMaxAttributes = 100;
constexpr double kEarthRadiusKm = 6371.0088;
// About 6 m, which is far more than the rounding of a summary's point.
constexpr double kPointSlack = 1e-6;
// The range of a google.protobuf.Timestamp: the years 1 to 9999.
constexpr int64_t kFirstSecond = -62'135'596'800;
constexpr int64_t kLastSecond = 253'402'300'799;

double Haversine(double degrees) {
  const double half = std::sin(Radians(degrees) / 2);
  return half * half;
}

}  // namespace

absl::StatusOr<Filter> Filter::Check(const v1::RestaurantFilter& asked) {
  if (asked.categories_size() > kMaxCategories) {
    return absl::InvalidArgumentError(
        absl::StrCat("filter.categories takes at most ", kMaxCategories));
  }
  if (asked.attributes_size() > kMaxAttributes) {
    return absl::InvalidArgumentError(
        absl::StrCat("filter.attributes takes at most ", kMaxAttributes));
  }
  for (const v1::RestaurantFilter::Attribute& each : asked.attributes()) {
    if (each.name().empty() || each.value().empty())
      return absl::InvalidArgumentError("each of filter.attributes needs a name and a value");
  }
  const v1::RestaurantFilter::Circle& circle = asked.near();
  const bool on_earth = std::abs(circle.latitude()) <= 90 && std::abs(circle.longitude()) <= 180;
  if (asked.has_near() && !(on_earth && circle.radius_km() > 0)) {
    return absl::InvalidArgumentError(
        "filter.near takes a latitude from -90 to 90, a longitude from -180 to 180, and a "
        "radius_km above 0");
  }
  const int64_t instant = asked.open_at_instant().seconds();
  if (instant < kFirstSecond || instant > kLastSecond)
    return absl::InvalidArgumentError("filter.open_at_instant must be in the years 1 to 9999");
  if (asked.listed_hours_only() && !asked.hours_model().empty())
    return absl::InvalidArgumentError("set filter.hours_model or listed_hours_only, not both");

  Filter filter(asked);
  if (!asked.city().empty()) filter.city_ = NameKey(asked.city());
  for (const std::string& category : asked.categories())
    filter.categories_.push_back(NameKey(category));
  if (asked.has_open_at_local_time()) {
    const v1::RestaurantFilter::LocalTime& time = asked.open_at_local_time();
    const std::optional<int> clock = ParseClock(time.clock());
    if (!clock || absl::StartsWith(time.clock(), "24") || time.day() < v1::MONDAY ||
        time.day() > v1::SUNDAY) {
      return absl::InvalidArgumentError(
          "filter.open_at_local_time takes a day, such as FRIDAY, and a clock from 00:00 to 23:59");
    }
    filter.local_minute_ = (time.day() - v1::MONDAY) * OpeningHours::kMinutesPerDay + *clock;
  }
  filter.wanted_ = {.city = ListingSummary::HashOf(filter.city_),
                    .point = ListingSummary::PointAt(circle.latitude(), circle.longitude()),
                    .has_point = asked.has_near(),
                    .has_zone = asked.has_open_at_instant(),
                    .has_all_hours = filter.asks_open()};
  for (const std::string& category : filter.categories_)
    filter.wanted_.categories |= ListingSummary::BitOf(category);
  // A straight line is never longer than the arc.
  if (asked.has_near())
    filter.squared_reach_ = std::pow(circle.radius_km() / kEarthRadiusKm + kPointSlack, 2);
  return filter;
}

Filter::Verdict Filter::Judge(const Listing& listing) const {
  using enum Verdict;
  if (!city_.empty() && listing.city != city_) return kFails;
  if (!categories_.empty() &&
      std::ranges::find_first_of(listing.categories, categories_) == listing.categories.end())
    return kFails;
  const std::optional<double> distance = DistanceKm(listing);
  if (distance > asked_->near().radius_km()) return kFails;

  Verdict verdict = kPasses;
  if (asks_open()) {
    const std::optional<int> minute = MinuteAt(listing);
    const std::optional<bool> open = minute ? listing.hours.OpenAt(*minute) : std::nullopt;
    if (open == false || listing.business.closed_for_good() || listing.business.never_open())
      return kFails;
    verdict = !minute ? kNoTimeZone : !open ? kNoHours : kPasses;
  }
  return asked_->has_near() && !distance ? kNoCoordinates : verdict;
}

std::optional<int> Filter::MinuteAt(const Listing& listing) const {
  if (local_minute_ || !listing.zone) return local_minute_;
  const absl::CivilMinute local = absl::ToCivilMinute(
      absl::FromUnixSeconds(asked_->open_at_instant().seconds()), *listing.zone);
  const int day = static_cast<int>(absl::GetWeekday(local));  // From Monday.
  return day * OpeningHours::kMinutesPerDay + 60 * local.hour() + local.minute();
}

std::optional<double> Filter::DistanceKm(const Listing& listing) const {
  const v1::Business& place = listing.business;
  if (!asked_->has_near() || !place.has_latitude() || !place.has_longitude()) return std::nullopt;
  const v1::RestaurantFilter::Circle& centre = asked_->near();
  const double chord = Haversine(place.latitude() - centre.latitude()) +
                       std::cos(Radians(place.latitude())) * std::cos(Radians(centre.latitude())) *
                           Haversine(place.longitude() - centre.longitude());
  return 2 * kEarthRadiusKm * std::asin(std::sqrt(std::min(chord, 1.0)));
}

}  // namespace maitre
