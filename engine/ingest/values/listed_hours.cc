#include "engine/ingest/values/listed_hours.h"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "api/days.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/rows/row.h"
#include "engine/records/osm_hours.h"
#include "engine/records/week.h"

namespace maitre {
namespace {

using TextPair = std::pair<absl::string_view, absl::string_view>;

// Converts a time of day to "H:M". It also reads a database's "17:30:00" and a spreadsheet's "5:30
// PM".
struct Clock {
  explicit Clock(absl::string_view written) {
    const std::string lower = absl::AsciiStrToLower(absl::StripAsciiWhitespace(written));
    absl::string_view rest = lower;
    const bool afternoon = absl::ConsumeSuffix(&rest, "pm");
    twelve_hour = afternoon || absl::ConsumeSuffix(&rest, "am");
    rest = absl::StripTrailingAsciiWhitespace(rest);
    const auto colons = std::ranges::count(rest, ':');
    if (colons == 2) rest = rest.substr(0, rest.find('.'));
    // "23:59:59" is how a database says "until midnight".
    const bool last_second = colons == 2 && absl::ConsumeSuffix(&rest, ":59");
    if (colons == 2 && !last_second) absl::ConsumeSuffix(&rest, ":00");
    text = absl::StrCat(rest, twelve_hour && colons == 0 ? ":00" : "");

    constexpr int kNoon = 12 * 60;
    const std::optional<int> minutes = ParseClock(text);
    valid = minutes && (!twelve_hour || (*minutes >= 60 && *minutes < kNoon + 60));
    if (minutes && twelve_hour) text = FormatClock(*minutes % kNoon + (afternoon ? kNoon : 0));
    if (minutes && last_second) {
      text = text == "23:59" ? "24:00" : FormatClock(ParseClock(text).value() + 1);
    }
  }

  std::string text;
  bool twelve_hour;
  bool valid;
};

absl::Status AddEntry(absl::string_view entry, Intervals& hours) {
  const TextPair day_and_times =
      absl::StrSplit(absl::StripAsciiWhitespace(entry), absl::MaxSplits(' ', 1));
  const std::optional<v1::Day> day = ParseDay(absl::StripSuffix(day_and_times.first, ":"));
  if (!day) return BadInput("hours ", Quoted(entry), " do not begin with a day, such as Monday");

  const std::string times =
      absl::StrReplaceAll(absl::StripAsciiWhitespace(day_and_times.second), {{"\u2013", "-"}});
  if (IsNullMarker(times) || absl::EqualsIgnoreCase(times, "closed")) return absl::OkStatus();
  for (const absl::string_view shift : absl::StrSplit(times, absl::ByAnyChar(",;"))) {
    const TextPair clocks = absl::StrSplit(shift, absl::MaxSplits('-', 1));
    const Clock opens(clocks.first);
    const Clock closes(clocks.second);
    // "5:00-10:00 PM" is refused, because its "5:00" would be read as the morning.
    if (!opens.valid || !closes.valid || opens.twelve_hour != closes.twelve_hour) {
      return BadInput("hours ", Quoted(entry), " are not in the form \"Monday 11:00-22:00\"");
    }
    v1::Interval& interval = *hours.Add();
    interval.set_day(*day);
    interval.set_opens(opens.text);
    interval.set_closes(closes.text);
  }
  return absl::OkStatus();
}

// "0:00-24:00" is left out: whoever writes that means the whole day.
bool IsZeroToZero(const v1::Interval& interval) {
  return ParseClock(interval.opens()) == 0 && ParseClock(interval.closes()) == 0 &&
         absl::StartsWith(interval.closes(), "0");
}

}  // namespace

absl::Status AddListedHours(absl::Span<const std::string> entries, v1::Business& business) {
  for (const std::string& entry : entries) {
    Intervals hours;
    if (const absl::Status added = AddEntry(entry, hours); !added.ok()) {
      // It may be about several days, as "Mon-Fri 09:00-17:00" is.
      absl::StatusOr<OsmHours> rule = ParseOsmHours(entry);
      const bool names_days =
          ParseDay(absl::StripLeadingAsciiWhitespace(entry).substr(0, 2)).has_value();
      if (!names_days || !rule.ok() || !rule->unknown_days.empty()) return added;
      hours = std::move(rule->intervals);
    }
    business.mutable_hours()->MergeFrom(hours);
  }
  return absl::OkStatus();
}

absl::Status SetWrittenWeek(absl::string_view text, v1::Business& business) {
  absl::StatusOr<OsmHours> rules = ParseOsmHours(text);
  // OpenStreetMap's days have two letters. Text with a longer name is first tried as a list of
  // entries.
  if (text.size() > 2 && ParseDay(text.substr(0, 3))) {
    absl::Status listed;
    for (const absl::string_view entry :
         absl::StrSplit(text, absl::ByAnyChar(";\n"), absl::SkipWhitespace())) {
      if (listed.ok()) listed = AddEntry(entry, *business.mutable_hours());
    }
    if (listed.ok()) MarkMondayArtefact(business);
    if (listed.ok() || !rules.ok()) return listed;
  }
  ASSIGN_OR_RETURN(OsmHours week, std::move(rules));
  *business.mutable_hours() = std::move(week.intervals);
  business.mutable_unknown_days()->Assign(week.unknown_days.begin(), week.unknown_days.end());
  return absl::OkStatus();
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
