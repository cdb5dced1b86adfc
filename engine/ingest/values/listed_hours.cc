#include "engine/ingest/values/listed_hours.h"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "api/days.h"
#include "engine/ingest/bad_input.h"
#include "engine/records/hours_text/read_hours.h"
#include "engine/records/week.h"

namespace maitre {
namespace {

// "0:00-24:00" is left out: whoever writes that means the whole day.
bool IsZeroToZero(const v1::Interval& interval) {
  return ParseClock(interval.opens()) == 0 && ParseClock(interval.closes()) == 0 &&
         absl::StartsWith(interval.closes(), "0");
}

// Spells a whole Monday so that MarkMondayArtefact leaves it alone, unless it was "0:0-0:0".
void SpareWholeMonday(WrittenHours& hours) {
  if (hours.zero_to_zero_monday || hours.intervals.empty()) return;
  v1::Interval& first = hours.intervals[0];
  if (first.day() == v1::MONDAY && IsZeroToZero(first)) first.set_closes("24:00");
}

}  // namespace

absl::StatusOr<HoursNotes> AddListedHours(absl::Span<const std::string> entries,
                                          v1::Business& business) {
  ASSIGN_OR_RETURN(WrittenHours hours, ReadHoursEntries(entries));
  SpareWholeMonday(hours);
  if (business.hours().empty()) {
    *business.mutable_hours() = std::move(hours.intervals);
  } else {
    business.mutable_hours()->MergeFrom(hours.intervals);
  }
  business.mutable_unknown_days()->Add(hours.unknown_days.begin(), hours.unknown_days.end());
  if (hours.never_open && business.hours().empty()) business.set_never_open(true);
  if (hours.rules_set_aside > 0) {
    absl::StrAppend(business.mutable_hours_text(), business.hours_text().empty() ? "" : "; ",
                    absl::StrJoin(entries, "; "));
  }
  return HoursNotes{hours.rules_set_aside, hours.mended_slip};
}

absl::StatusOr<HoursNotes> SetWrittenWeek(absl::string_view text, v1::Business& business) {
  ASSIGN_OR_RETURN(WrittenHours hours, ReadHours(text));
  // "Su off" alone leaves the hours unknown, so only its text can keep what it says.
  if (hours.intervals.empty() && hours.unknown_days.empty() && !hours.closed_days.empty() &&
      !hours.never_open) {
    hours.rules_set_aside = std::max(hours.rules_set_aside, 1);
  }
  const HoursNotes notes = {hours.rules_set_aside, hours.mended_slip};
  SpareWholeMonday(hours);
  SetHours(std::move(hours), text, business);
  MarkMondayArtefact(business);
  return notes;
}

void MarkMondayArtefact(v1::Business& business) {
  Intervals& hours = *business.mutable_hours();
  const auto is_monday = [](const v1::Interval& each) { return each.day() == v1::MONDAY; };
  const auto monday = std::find_if(hours.begin(), hours.end(), is_monday);
  if (hours.size() > 1 && std::count_if(hours.begin(), hours.end(), is_monday) == 1 &&
      IsZeroToZero(*monday) && std::count_if(hours.begin(), hours.end(), IsZeroToZero) == 1) {
    hours.erase(monday);
    business.add_unknown_days(v1::MONDAY);
  }
}

absl::Status NormalizeHours(v1::Business& business) {
  const std::set<int> unknown_days(business.unknown_days().begin(), business.unknown_days().end());
  if (!std::ranges::all_of(unknown_days, IsDay)) {
    return BadInput("unknown_days must be from MONDAY to SUNDAY");
  }
  std::set<std::tuple<v1::Day, int, int>> shifts;
  for (const v1::Interval& interval : business.hours()) {
    if (!IsDay(interval.day())) return BadInput("hours need a day from MONDAY to SUNDAY");
    if (unknown_days.contains(interval.day())) {
      return BadInput(v1::Day_Name(interval.day()), " has hours and is also in unknown_days");
    }
    const std::optional<int> opens = ParseClock(interval.opens());
    const std::optional<int> closes = ParseClock(interval.closes());
    if (!opens || !closes) {
      return BadInput("hours need times as HH:MM, not ",
                      Quoted(opens ? interval.closes() : interval.opens()));
    }
    shifts.emplace(interval.day(), *opens, *closes);
  }

  business.mutable_unknown_days()->Assign(unknown_days.begin(), unknown_days.end());
  if (!shifts.empty()) business.clear_never_open();
  business.clear_hours();
  for (const auto& [day, opens, closes] : shifts) {
    v1::Interval& interval = *business.add_hours();
    interval.set_day(day);
    interval.set_opens(FormatClock(opens));
    interval.set_closes(FormatClock(closes));
  }
  return absl::OkStatus();
}

bool HasSuspiciousHours(const v1::Business& business) {
  // Real late shifts end by dawn, or else begin in the evening and so leave a long break.
  constexpr int kDawn = 6 * 60;
  constexpr int kShortestBreak = 6 * 60;
  return std::ranges::any_of(business.hours(), [](const v1::Interval& interval) {
    const int opens = ParseClock(interval.opens()).value();
    const int closes = ParseClock(interval.closes()).value();
    if (opens == closes) return opens != 0;
    return closes < opens && closes > kDawn && opens - closes < kShortestBreak;
  });
}

}  // namespace maitre
