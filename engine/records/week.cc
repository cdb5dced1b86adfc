#include "engine/records/week.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"

namespace maitre {
namespace {

constexpr int kMinutesPerDay = 24 * 60;

std::optional<int> OneOrTwoDigits(absl::string_view text) {
  if (text.empty() || text.size() > 2 || !absl::ascii_isdigit(text.front()) ||
      !absl::ascii_isdigit(text.back())) {
    return std::nullopt;
  }
  return (text.size() == 2 ? 10 * (text.front() - '0') : 0) + (text.back() - '0');
}

}  // namespace

std::optional<int> ParseClock(absl::string_view text) {
  const size_t colon = text.find(':');
  if (colon == absl::string_view::npos) return std::nullopt;
  const std::optional<int> hour = OneOrTwoDigits(text.substr(0, colon));
  const std::optional<int> minute = OneOrTwoDigits(text.substr(colon + 1));
  if (!hour || !minute || *minute >= 60 || 60 * *hour + *minute > kMinutesPerDay) {
    return std::nullopt;
  }
  return (60 * *hour + *minute) % kMinutesPerDay;
}

std::string FormatClock(int minutes) {
  // An import writes millions of these, and StrFormat would be a third of its time for hours.
  const auto digit = [](int value) { return static_cast<char>('0' + value); };
  const int hour = minutes % kMinutesPerDay / 60;
  return {digit(hour / 10), digit(hour % 10), ':', digit(minutes % 60 / 10), digit(minutes % 10)};
}

Week Week::FromIntervals(const Intervals& intervals) {
  Week week;
  for (const v1::Interval& interval : intervals) {
    const int opens = ParseClock(interval.opens()).value();
    int closes = ParseClock(interval.closes()).value();
    if (closes <= opens) closes += kMinutesPerDay;
    const int midnight = kHoursPerDay * (interval.day() - v1::MONDAY);
    for (int hour = (opens + 29) / 60; 60 * hour + 30 < closes; ++hour) {
      week.set_open((midnight + hour) % kHours);
    }
  }
  return week;
}

Intervals Week::ToIntervals() const {
  std::vector<std::pair<int, int>> stretches;  // First hour and length.
  for (int start = 0; start < kHours; ++start) {
    const bool begins =
        open_.all() ? start == 0 : open(start) && !open((start + kHours - 1) % kHours);
    if (!begins) continue;
    int length = 1;
    while (length < kHours && open((start + length) % kHours)) ++length;
    const bool cut = length > kHoursPerDay;
    for (int hour = start, end = start + length; hour < end;) {
      const int next = cut ? std::min(end, (hour / kHoursPerDay + 1) * kHoursPerDay) : end;
      stretches.emplace_back(hour % kHours, next - hour);
      hour = next;
    }
  }
  std::sort(stretches.begin(), stretches.end());

  Intervals intervals;
  for (const auto& [start, length] : stretches) {
    v1::Interval& interval = *intervals.Add();
    interval.set_day(static_cast<v1::Day>(v1::MONDAY + start / kHoursPerDay));
    interval.set_opens(FormatClock(60 * start));
    interval.set_closes(FormatClock(60 * (start + length)));
  }
  return intervals;
}

}  // namespace maitre
