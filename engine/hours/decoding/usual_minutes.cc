#include "engine/hours/decoding/usual_minutes.h"

#include <algorithm>
#include <numeric>

namespace maitre {
namespace {

// A time from 29 minutes before a whole hour to 30 after it is learned as that hour.
constexpr int kEarliest = 29;

using Shifts = std::array<int8_t, Week::kHoursPerDay>;
using Clock = const std::string& (v1::Interval::*)() const;

Shifts MajorityShifts(absl::Span<const v1::Business* const> businesses, Clock clock) {
  std::array<std::array<int, 60>, Week::kHoursPerDay + 1> counts = {};
  for (const v1::Business* business : businesses) {
    for (const v1::Interval& interval : business->hours()) {
      const int minutes = ParseClock((interval.*clock)()).value() + kEarliest;
      ++counts[minutes / 60][minutes % 60];
    }
  }
  Shifts shifts = {};
  for (int hour = 1; hour < Week::kHoursPerDay; ++hour) {
    const auto most = std::ranges::max_element(counts[hour]);
    if (2 * *most > std::reduce(counts[hour].begin(), counts[hour].end()))
      shifts[hour] = most - counts[hour].begin() - kEarliest;
  }
  return shifts;
}

std::string Shifted(const std::string& clock, const Shifts& shifts) {
  const int minutes = ParseClock(clock).value();
  return FormatClock(minutes + shifts[minutes / 60]);
}

}  // namespace

void UsualMinutes::Fit(absl::Span<const v1::Business* const> businesses) {
  opens_ = MajorityShifts(businesses, &v1::Interval::opens);
  closes_ = MajorityShifts(businesses, &v1::Interval::closes);
}

void UsualMinutes::Refine(v1::Interval& interval) const {
  if (interval.opens() == interval.closes()) return;
  interval.set_opens(Shifted(interval.opens(), opens_));
  interval.set_closes(Shifted(interval.closes(), closes_));
}

}  // namespace maitre
