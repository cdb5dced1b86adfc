#include "engine/hours/decoding/known_days.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "api/days.h"
#include "engine/hours/decoding/decoder.h"

namespace maitre {
namespace {

void Sort(Intervals& intervals) {
  std::sort(intervals.pointer_begin(), intervals.pointer_end(),
            [](const v1::Interval* a, const v1::Interval* b) {
              return std::tuple(a->day(), a->opens(), a->closes()) <
                     std::tuple(b->day(), b->opens(), b->closes());
            });
}

}  // namespace

absl::StatusOr<KnownDays> KnownDays::Of(const v1::PredictHoursRequest& request) {
  KnownDays known;
  for (const v1::Interval& given : request.known_hours()) {
    const std::optional<int> opens = ParseClock(given.opens());
    const std::optional<int> closes = ParseClock(given.closes());
    if (!IsDay(given.day()) || !opens || !closes) {
      return absl::InvalidArgumentError(
          "each of known_hours needs a day, and opens and closes as HH:MM");
    }
    v1::Interval& interval = *known.intervals_.Add() = given;
    interval.set_opens(FormatClock(*opens));
    interval.set_closes(FormatClock(*closes));
    known.days_[given.day() - v1::MONDAY] = true;
  }
  const std::bitset open_days = known.days_;
  for (const int day : request.known_closed_days()) {
    if (!IsDay(day))
      return absl::InvalidArgumentError("known_closed_days holds something that is no day");
    if (open_days[day - v1::MONDAY]) {
      return absl::InvalidArgumentError(
          absl::StrCat(v1::Day_Name(static_cast<v1::Day>(day)),
                       " is in both known_hours and known_closed_days"));
    }
    known.days_[day - v1::MONDAY] = true;
  }
  Sort(known.intervals_);
  return known;
}

KnownDays KnownDays::Of(int day, const DayHours& hours) {
  KnownDays known;
  known.days_[day] = true;
  hours.AppendTo(known.intervals_, day);
  return known;
}

KnownDays KnownDays::WithPartlyListed(const v1::Business& business) const {
  KnownDays known = *this;
  if (business.unknown_days().empty()) return known;
  std::bitset<Week::kDays> listed = ~days_;
  for (const int day : business.unknown_days()) listed[day - v1::MONDAY] = false;
  known.days_ |= listed;
  for (const v1::Interval& interval : business.hours()) {
    if (listed[interval.day() - v1::MONDAY]) *known.intervals_.Add() = interval;
  }
  Sort(known.intervals_);
  return known;
}

WeekHours KnownDays::days() const {
  WeekHours days;
  for (int day = 0; day < Week::kDays; ++day) {
    if (days_[day]) days[day] = DayHours::Of(intervals_, day);
  }
  return days;
}

void KnownDays::AppendTo(Intervals& intervals, int day) const {
  for (const v1::Interval& given : intervals_) {
    if (given.day() == v1::MONDAY + day) *intervals.Add() = given;
  }
}

Intervals KnownDays::Impose(Week& week, absl::Span<float> probabilities) const {
  if (!any()) return week.ToIntervals();
  const Week given = Week::FromIntervals(intervals_);
  std::bitset<Week::kHours> settled;
  for (int day = 0; day < Week::kDays; ++day) {
    // The hours from midnight to 05:00 belong to the known day before them, unless the restaurant
    // is inferred to stay open through them into a day that is not known.
    const bool runs_on = !days_[(day + 1) % Week::kDays] &&
                         week.open(WorkingHour(day, Week::kHoursPerDay - 1)) &&
                         week.open(WorkingHour(day + 1, 0));
    for (int hour = 0; days_[day] && hour < Week::kHoursPerDay; ++hour) {
      const int at = WorkingHour(day, hour);
      settled[at] = at / Week::kHoursPerDay == day || !runs_on;
    }
  }
  for (int hour = 0; hour < Week::kHours; ++hour) {
    if (given.open(hour)) settled[hour] = true;
    if (settled[hour]) week.set_open(hour, false);
  }

  Intervals intervals = intervals_;
  for (const v1::Interval& inferred : week.ToIntervals()) {
    if (!has(inferred.day())) *intervals.Add() = inferred;
  }
  Sort(intervals);
  week = Week::FromIntervals(intervals);
  for (int hour = 0; hour < Week::kHours; ++hour) {
    if (settled[hour]) probabilities[hour] = week.open(hour);
  }
  return intervals;
}

}  // namespace maitre
