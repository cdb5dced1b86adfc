#include "engine/taste/serving/listing.h"

#include <algorithm>
#include <cmath>

#include "absl/hash/hash.h"
#include "engine/records/checks.h"
#include "maitre/names.h"

namespace maitre {
namespace {

constexpr int kMinutesPerWeek = Week::kDays * OpeningHours::kMinutesPerDay;
// The hours of an unknown day may run this far into the next.
constexpr int kLatestClosing = 6 * 60;

}  // namespace

std::string Folded(absl::string_view name) { return sdk::NormalName({name.data(), name.size()}); }

std::string NameKey(absl::string_view name) { return sdk::LooseName({name.data(), name.size()}); }

std::string ValueKey(absl::string_view value) {
  return sdk::LooseValue({value.data(), value.size()});
}

OpeningHours::OpeningHours(const Intervals& intervals) {
  for (const v1::Interval& interval : intervals) {
    const int opens = ParseClock(interval.opens()).value_or(0);
    const int closes = ParseClock(interval.closes()).value_or(0);
    stretches_.push_back({(interval.day() - v1::MONDAY) * kMinutesPerDay + opens,
                          closes - opens + (closes <= opens ? kMinutesPerDay : 0)});
  }
}

OpeningHours::OpeningHours(const v1::Business& business) : OpeningHours(business.hours()) {
  if (business.hours().empty() && !business.never_open()) unknown_days_.set();
  for (const int day : business.unknown_days()) unknown_days_.set(day - v1::MONDAY);
}

std::optional<bool> OpeningHours::OpenAt(int minute) const {
  const auto before = [&](int minutes) {
    return (minute - minutes + kMinutesPerWeek) % kMinutesPerWeek;
  };
  for (const Stretch& stretch : stretches_) {
    if (before(stretch.opens) < stretch.minutes) return true;
  }
  if (unknown_days_[minute / kMinutesPerDay] ||
      unknown_days_[before(kLatestClosing) / kMinutesPerDay])
    return std::nullopt;
  return false;
}

Listing::Listing(const v1::Business& record)
    : business(record),
      city(NameKey(record.city())),
      chain(Folded(record.name())),
      zone(ZoneNamed(record.time_zone())),
      hours(record) {
  for (const std::string& category : record.categories()) categories.push_back(NameKey(category));
  std::erase(chain, ' ');
}

uint32_t ListingSummary::HashOf(absl::string_view city) { return absl::HashOf(city); }

uint64_t ListingSummary::BitOf(absl::string_view category) {
  return uint64_t{1} << absl::HashOf(category) % 64;
}

std::array<float, 3> ListingSummary::PointAt(double latitude, double longitude) {
  const double ring = std::cos(Radians(latitude));
  return {static_cast<float>(ring * std::cos(Radians(longitude))),
          static_cast<float>(ring * std::sin(Radians(longitude))),
          static_cast<float>(std::sin(Radians(latitude)))};
}

ListingSummary ListingSummary::Of(const Listing& listing) {
  const v1::Business& place = listing.business;
  ListingSummary summary = {.city = HashOf(listing.city),
                            .point = PointAt(place.latitude(), place.longitude()),
                            .has_point = place.has_latitude() && place.has_longitude(),
                            .has_zone = listing.zone.has_value(),
                            .has_all_hours = listing.hours.complete(),
                            .in_business = !place.closed_for_good() && !place.never_open()};
  for (const std::string& category : listing.categories) summary.categories |= BitOf(category);
  return summary;
}

}  // namespace maitre
