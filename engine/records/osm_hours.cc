#include "engine/records/osm_hours.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/days.h"

namespace maitre {
namespace {

constexpr int kDays = Week::kDays;
constexpr absl::string_view kDayNames[kDays] = {"Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"};

using Days = std::bitset<kDays>;
using Shifts = std::set<std::pair<int, int>>;  // Minutes after midnight of opening and closing.

class Parser {
 public:
  explicit Parser(absl::string_view text) : rest_(absl::StripAsciiWhitespace(text)) {}

  absl::StatusOr<OsmHours> Parse() {
    bool adds = false;
    do {
      if (!Rule(adds)) return Unreadable();
      adds = Take(",");
    } while ((adds || Take(";")) && !rest_.empty());
    if (!rest_.empty()) return Unreadable();

    OsmHours hours;
    for (int day = 0; day < kDays; ++day) {
      if (unknown_[day]) hours.unknown_days.push_back(v1::MONDAY + day);
      for (const auto& [opens, closes] : week_[day]) {
        v1::Interval& interval = *hours.intervals.Add();
        interval.set_day(static_cast<v1::Day>(v1::MONDAY + day));
        interval.set_opens(FormatClock(opens));
        interval.set_closes(FormatClock(closes));
      }
    }
    return hours;
  }

 private:
  bool Rule(bool adds) {
    const std::optional<Days> days = DayList();
    if (!days) return false;
    Take(":");
    const bool unknown = Take("unknown");
    Shifts shifts;
    if (Take("24/7")) {
      shifts.emplace(0, 0);
    } else if (!unknown && !Take("off") && !Take("closed") && !ShiftList(shifts)) {
      return false;
    }
    for (int day = 0; day < kDays; ++day) {
      if (!(*days)[day]) continue;
      if (!adds || shifts.empty()) week_[day].clear();
      week_[day].insert(shifts.begin(), shifts.end());
      unknown_[day] = unknown;
    }
    return true;
  }

  // "Mo-We,Fr" or "Sa-Mo". A rule that names no day is about all of them.
  std::optional<Days> DayList() {
    std::optional<int> first = Day();
    if (!first) return Days().set();
    for (Days days; first; first = Day()) {
      const std::optional<int> last = Take("-") ? Day() : first;
      if (!last) break;
      for (int day = *first; day != *last; day = (day + 1) % kDays) days.set(day);
      days.set(*last);
      if (!Take(",")) return days;
    }
    return std::nullopt;
  }

  std::optional<int> Day() {
    const absl::string_view word =
        rest_.substr(0, std::ranges::find_if_not(rest_, absl::ascii_isalpha) - rest_.begin());
    if (const auto day = ParseDay(word); day && Take(word)) return *day - v1::MONDAY;
    return std::nullopt;
  }

  // Leaves a comma that begins another rule.
  bool ShiftList(Shifts& shifts) {
    while (true) {
      const std::optional<int> opens = Clock();
      const std::optional<int> closes = opens && Take("-") ? Clock() : std::nullopt;
      if (!opens || !closes) return false;
      shifts.emplace(*opens, *closes);
      const absl::string_view before = rest_;
      if (!Take(",") || rest_.empty() || !absl::ascii_isdigit(rest_.front())) {
        rest_ = before;
        return true;
      }
    }
  }

  std::optional<int> Clock() {
    const absl::string_view text = rest_.substr(0, rest_.find_first_not_of("0123456789:"));
    const std::optional<int> minutes = ParseClock(text);
    if (minutes) Take(text);
    return minutes;
  }

  bool Take(absl::string_view word) {
    if (!absl::StartsWithIgnoreCase(rest_, word)) return false;
    rest_ = absl::StripLeadingAsciiWhitespace(rest_.substr(word.size()));
    return true;
  }

  absl::Status Unreadable() const {
    constexpr size_t kMostShown = 20;
    return absl::InvalidArgumentError(absl::StrCat(
        "hours cannot be read at ",
        rest_.empty() ? "their end"
                      : absl::StrCat("\"", absl::CHexEscape(rest_.substr(0, kMostShown)), "\""),
        "; give rules for days of the week only, as in \"Mo-Fr 11:00-22:00; Su off\""));
  }

  absl::string_view rest_;
  std::array<Shifts, kDays> week_;
  Days unknown_;
};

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

absl::StatusOr<OsmHours> ParseOsmHours(absl::string_view text) { return Parser(text).Parse(); }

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
