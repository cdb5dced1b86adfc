#include "engine/records/osm_hours.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace maitre {
namespace {

constexpr int kDays = Week::kDays;
constexpr absl::string_view kDayNames[kDays] = {"Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"};

using Days = std::bitset<kDays>;
using Shifts = std::set<std::pair<int, int>>;  // Minutes after midnight of opening and closing.

// Such as "Mo-We,Fr".
std::string FormatDays(const Days& days) {
  std::vector<std::string> runs;
  for (int first = 0; first < kDays; ++first) {
    if (!days[first] || (first > 0 && days[first - 1])) continue;
    int last = first;
    while (last + 1 < kDays && days[last + 1]) ++last;
    runs.emplace_back(kDayNames[first]);
    if (last > first) absl::StrAppend(&runs.back(), "-", kDayNames[last]);
  }
  return absl::StrJoin(runs, ",");
}

std::string FormatShifts(const Shifts& shifts) {
  return absl::StrJoin(shifts, ",", [](std::string* text, const std::pair<int, int>& shift) {
    absl::StrAppend(text, FormatClock(shift.first), "-",
                    shift.second == 0 ? "24:00" : FormatClock(shift.second));
  });
}

}  // namespace

std::string FormatOsmHours(const Intervals& intervals, absl::Span<const int> unknown_days) {
  std::array<Shifts, kDays> week;
  bool spills = false;
  for (const v1::Interval& interval : intervals) {
    const int opens = ParseClock(interval.opens()).value();
    const int closes = ParseClock(interval.closes()).value();
    week[interval.day() - v1::MONDAY].emplace(opens, closes);
    spills |= closes != 0 && closes <= opens;
  }
  if (std::ranges::count(week, Shifts{{0, 0}}) == kDays) return "24/7";

  std::vector<std::string> rules;
  Days unknown;
  for (const int day : unknown_days) unknown.set(day - v1::MONDAY);
  if (unknown.any()) rules.push_back(FormatDays(unknown) + " unknown");

  Days written;
  for (int first = 0; first < kDays; ++first) {
    if (written[first] || week[first].empty()) continue;
    Days alike;
    for (int day = first; day < kDays; ++day) alike[day] = week[day] == week[first];
    written |= alike;
    rules.push_back(absl::StrCat(FormatDays(alike), " ", FormatShifts(week[first])));
  }
  return absl::StrJoin(rules, spills ? ", " : "; ");
}

}  // namespace maitre
