#include "engine/hours/decoding/day_hours.h"

#include <algorithm>
#include <cstdlib>

#include "absl/container/inlined_vector.h"

namespace maitre {
namespace {

using Shifts = absl::InlinedVector<DayHours::Shift, DayHours::kMaxShifts>;

}  // namespace

DayHours::DayHours(absl::Span<const Shift> shifts) {
  Shifts sorted(shifts.begin(), shifts.end());
  std::ranges::sort(sorted);
  Shifts joined;
  for (const Shift& shift : sorted) {
    if (joined.empty() || joined.back().closes < shift.opens) joined.push_back(shift);
    // The clock times of an interval cannot express more than 24 hours.
    joined.back().closes =
        std::clamp<int>(shift.closes, joined.back().closes, joined.back().opens + kMinutesPerDay);
  }
  while (joined.size() > kMaxShifts) {
    const auto gap_before = [&](size_t i) { return joined[i].opens - joined[i - 1].closes; };
    size_t closest = 1;
    for (size_t i = 2; i < joined.size(); ++i) {
      if (gap_before(i) < gap_before(closest)) closest = i;
    }
    Shift& kept = joined[closest - 1];
    kept.closes = std::min<int>(joined[closest].closes, kept.opens + kMinutesPerDay);
    joined.erase(joined.begin() + closest);
  }
  count_ = joined.size();
  std::ranges::copy(joined, shifts_.begin());
}

DayHours DayHours::Of(const Intervals& intervals, int day) {
  Shifts shifts;
  for (const v1::Interval& interval : intervals) {
    if (interval.day() != v1::MONDAY + day) continue;
    const int opens = ParseClock(interval.opens()).value();
    int closes = ParseClock(interval.closes()).value();
    if (closes <= opens) closes += kMinutesPerDay;
    shifts.push_back({static_cast<int16_t>(opens), static_cast<int16_t>(closes)});
  }
  return DayHours(shifts);
}

bool DayHours::OpenAt(int minute) const {
  return std::ranges::any_of(
      shifts(), [&](const Shift& shift) { return shift.opens <= minute && minute < shift.closes; });
}

DayHours DayHours::EndingBy(int minute) const {
  Shifts kept;
  for (const auto& [opens, closes] : shifts()) {
    if (opens < minute)
      kept.push_back({opens, static_cast<int16_t>(std::min<int>(closes, minute))});
  }
  return DayHours(kept);
}

DayHours DayHours::WithBreak(int first, int end) const {
  Shifts parts;
  for (Shift shift : shifts()) {
    if (shift.opens < first && end < shift.closes) {
      parts.push_back({shift.opens, static_cast<int16_t>(first)});
      shift.opens = end;
    }
    parts.push_back(shift);
  }
  return DayHours(parts);
}

bool DayHours::Within(int minutes, const DayHours& other) const {
  return closed() == other.closed() && std::abs(opens() - other.opens()) <= minutes &&
         std::abs(closes() - other.closes()) <= minutes;
}

void DayHours::AppendTo(Intervals& intervals, int day) const {
  for (const Shift& shift : shifts()) {
    v1::Interval& interval = *intervals.Add();
    interval.set_day(static_cast<v1::Day>(v1::MONDAY + day));
    interval.set_opens(FormatClock(shift.opens));
    interval.set_closes(FormatClock(shift.closes));
  }
}

Week WeekOf(const SevenDays& days) {
  Week week;
  for (int day = 0; day < Week::kDays; ++day) {
    for (const auto& [opens, closes] : days[day].shifts()) {
      for (int hour = (opens + 29) / 60; 60 * hour + 30 < closes; ++hour)
        week.set_open((Week::kHoursPerDay * day + hour) % Week::kHours);
    }
  }
  return week;
}

bool AnyOpen(const WeekHours& days) {
  return std::ranges::any_of(days, [](const auto& day) { return day && !day->closed(); });
}

void NormaliseAlwaysOpen(SevenDays& days) {
  const DayHours first = days.front();
  if (std::ranges::count(days, first) == Week::kDays && first.shifts().size() == 1 &&
      first.closes() - first.opens() == kMinutesPerDay) {
    days.fill(DayHours(Shifts{{0, kMinutesPerDay}}));
  }
}

WeekHours ListedDays(const v1::Business& business) {
  SevenDays listed;
  for (int day = 0; day < Week::kDays; ++day) listed[day] = DayHours::Of(business.hours(), day);
  NormaliseAlwaysOpen(listed);
  WeekHours days;
  std::ranges::copy(listed, days.begin());
  for (const int day : business.unknown_days()) days[day - v1::MONDAY].reset();
  return days;
}

}  // namespace maitre
