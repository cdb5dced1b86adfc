#include "engine/ingest/values/hours_shapes.h"

#include <algorithm>
#include <initializer_list>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/ingest/bad_input.h"
#include "maitre/v1/records.pb.h"

namespace maitre {
namespace {

constexpr int kDayMinutes = 24 * 60;
constexpr int kWeekMinutes = 7 * kDayMinutes;
// These keep a long key from being copied for each of many shifts. A week has a few dozen entries.
constexpr size_t kMostDaysBytes = 200;
constexpr size_t kMostEntries = 1000;

const std::string& DayName(int days_after_monday) {
  return v1::Day_Name(static_cast<v1::Day>(v1::MONDAY + days_after_monday % 7));
}

const Node* AnyMember(const Node& object, std::initializer_list<absl::string_view> folded_names) {
  for (const absl::string_view name : folded_names) {
    if (const Node* member = MemberOf(object, name)) return member;
  }
  return nullptr;
}

std::optional<int> NumberAt(const Node& object, absl::string_view name) {
  const Node* member = MemberOf(object, name);
  double number = 0;                // pandas writes 3 as 3.0.
  if (member == nullptr) return 0;  // Protocol Buffers leave a zero out.
  if (!absl::SimpleAtod(member->text, &number) || !(number >= 0 && number <= 2400)) return {};
  return static_cast<int>(number);
}

// The minutes since Monday 00:00 of one end of a period in Google's Places API, which is either
// {"day": 0, "hour": 11, "minute": 30} or {"day": 0, "time": "1130"}. Its day 0 is Sunday.
absl::StatusOr<int> MinuteOf(const Node& point) {
  const std::optional<int> day = NumberAt(point, "day");
  const std::optional<int> time = NumberAt(point, "time");
  const bool legacy = MemberOf(point, "time") != nullptr;
  const std::optional<int> hour = legacy && time ? *time / 100 : NumberAt(point, "hour");
  const std::optional<int> minute = legacy && time ? *time % 100 : NumberAt(point, "minute");
  const bool whole = point.is_object() && (legacy || MemberOf(point, "hours") == nullptr);
  if (!whole || !day || !time || !hour || !minute || *day > 6 || *hour > 24 || *minute > 59) {
    return BadInput("a period of hours needs a day from 0 for Sunday to 6, and a time");
  }
  return ((*day + 6) * kDayMinutes + *hour * 60 + *minute) % kWeekMinutes;
}

class Entries {
 public:
  explicit Entries(v1::Layout::DayNumbers day_numbers) : day_numbers_(day_numbers) {}

  // `days` is empty if the value names its own.
  absl::Status Add(absl::string_view days, const Node& value) {
    if (value.is_text())
      return IsNullMarker(value.text) ? absl::OkStatus() : Push(days, value.text);
    if (value.is_object()) return AddObject(days, value);
    if (days.empty() && IsDayAndTimes(value)) return AddPair(value);
    for (const Node& item : value.parts) RETURN_IF_ERROR(Add(days, item));
    return absl::OkStatus();
  }

  std::vector<std::string> Take() && { return std::move(entries_); }

 private:
  // ["Monday", "11:00-22:00"], and not ["Monday 11:00-22:00", "Friday 11:00-23:00"].
  static bool IsDayAndTimes(const Node& list) {
    if (list.parts.size() < 2 || list.parts.size() > 3 || !list.parts[0].is_text()) return false;
    const std::string& first = list.parts[0].text;
    if (first.empty() || (first.size() > 1 && std::ranges::any_of(first, absl::ascii_isdigit))) {
      return false;
    }
    return first.find_first_of(" :") == std::string::npos || first.ends_with(')');
  }

  absl::Status AddPair(const Node& list) {
    const std::vector<Node>& parts = list.parts;
    ASSIGN_OR_RETURN(const std::string days, NameDays(parts[0].text, day_numbers_));
    if (parts.size() == 3 && parts[1].is_text()) {
      return Push(days, JoinTimes(parts[1].text, parts[2].text));
    }
    return Add(days, parts[1]);
  }

  absl::Status AddObject(absl::string_view outer_days, const Node& object) {
    const Node* opens =
        AnyMember(object, {"opens", "opentime", "start", "starttime", "from", "open"});
    const Node* closes =
        AnyMember(object, {"closes", "closetime", "end", "endtime", "to", "close"});
    if (opens != nullptr && opens->is_object()) return AddPeriod(*opens, closes);

    const Node* named = AnyMember(object, {"day", "days", "dayofweek", "weekday"});
    const Node* times = AnyMember(object, {"hours", "times", "time"});
    // schema.org gives a holiday's hours the dates on which they hold.
    if (const Node* until = MemberOf(object, "validthrough"); until != nullptr && !until->empty()) {
      return BadInput("hours that hold only until ", Quoted(until->text),
                      " are no ordinary week; leave them out");
    }
    if (const Node* other = AnyMember(object, {"open2", "opens2", "opentime2"});
        other != nullptr && !other->empty()) {
      return BadInput("hours have a second shift in ", Quoted(other->name),
                      "; give it an item of its own");
    }
    const bool closed = IsFlaggedClosed(object);
    if (named == nullptr && opens == nullptr && closes == nullptr && times == nullptr && !closed) {
      return AddDays(outer_days, object);
    }
    std::string days(outer_days);
    if (named != nullptr) {
      ASSIGN_OR_RETURN(days, DaysIn(*named));
    }
    if (closed) return Push(days, "closed");
    if (times != nullptr) return Add(days, *times);
    if (opens == nullptr || closes == nullptr || !opens->is_text() || !closes->is_text()) {
      return BadInput(Quoted(days), " needs \"open\" and \"close\" times, such as \"11:00\"");
    }
    // In schema.org's markup, a day from midnight to midnight is closed.
    const bool no_time = named != nullptr && named->name == "dayOfWeek" && opens->name == "opens" &&
                         opens->text == closes->text && absl::StartsWith(opens->text, "00:00");
    return Add(days, {.text = no_time ? "closed" : JoinTimes(opens->text, closes->text)});
  }

  // {"Monday": "11:00-22:00", "Friday": ["11:00-14:00", "17:00-23:00"]}
  absl::Status AddDays(absl::string_view outer_days, const Node& object) {
    if (!outer_days.empty() && !object.parts.empty()) {
      return BadInput(Quoted(outer_days), " needs \"open\" and \"close\" times, such as \"11:00\"");
    }
    for (const Node& member : object.parts) {
      ASSIGN_OR_RETURN(const std::string days, NameDays(member.name, day_numbers_));
      RETURN_IF_ERROR(Add(days, member));
    }
    return absl::OkStatus();
  }

  static bool IsFlaggedClosed(const Node& object) {
    const Node* closed = AnyMember(object, {"closed", "isclosed"});
    const Node* open = AnyMember(object, {"isopen", "enabled", "active", "isactive", "open"});
    // "open" may as well be a time, such as "0".
    const bool not_open = open != nullptr && ParseFlag(open->text) == false &&
                          (open->text == "false" || FoldName(open->name) != "open");
    return not_open || (closed != nullptr && ParseFlag(closed->text) == true);
  }

  absl::StatusOr<std::string> DaysIn(const Node& named) const {
    std::vector<absl::string_view> days;
    for (const Node& each : named.is_text() ? absl::Span<const Node>(&named, 1) : named.parts) {
      // schema.org may write "https://schema.org/Monday".
      const absl::string_view day = each.text;
      days.push_back(absl::StartsWith(day, "http") ? day.substr(day.rfind('/') + 1) : day);
    }
    return NameDays(absl::StripSuffix(absl::StrJoin(days, ","), ","), day_numbers_);
  }

  // One with no end never closes, and one may last for several days.
  absl::Status AddPeriod(const Node& opens, const Node* closes) {
    ASSIGN_OR_RETURN(int start, MinuteOf(opens));
    int end = start;
    if (closes != nullptr && !closes->empty()) {
      ASSIGN_OR_RETURN(end, MinuteOf(*closes));
    } else {
      start = end = 0;
    }
    if (end <= start) end += kWeekMinutes;
    while (start < end) {
      const int midnight = (start / kDayMinutes + 1) * kDayMinutes;
      const int until = end - start < kDayMinutes ? end : midnight;
      const int shown = until == midnight ? kDayMinutes : until % kDayMinutes;
      RETURN_IF_ERROR(Push(DayName(start / kDayMinutes),
                           absl::StrFormat("%02d:%02d-%02d:%02d", start % kDayMinutes / 60,
                                           start % 60, shown / 60, shown % 60)));
      start = until;
    }
    return absl::OkStatus();
  }

  absl::Status Push(absl::string_view days, absl::string_view times) {
    if (entries_.size() == kMostEntries || days.size() > kMostDaysBytes) {
      return BadInput("hours take at most ", kMostEntries, " entries, with ", kMostDaysBytes,
                      " bytes for the days of each");
    }
    entries_.push_back(absl::StrCat(days, days.empty() ? "" : " ", times));
    return absl::OkStatus();
  }

  v1::Layout::DayNumbers day_numbers_;
  std::vector<std::string> entries_;
};

}  // namespace

absl::StatusOr<std::vector<std::string>> EntriesOfHours(const Node& hours,
                                                        v1::Layout::DayNumbers day_numbers) {
  Entries entries(day_numbers);
  RETURN_IF_ERROR(entries.Add("", hours));
  return std::move(entries).Take();
}

absl::StatusOr<std::string> NameDays(absl::string_view days, v1::Layout::DayNumbers day_numbers) {
  if (days.empty() || days.find_first_not_of("0123456789.,; ") != absl::string_view::npos ||
      std::ranges::none_of(days, absl::ascii_isdigit)) {
    return std::string(days);
  }
  if (day_numbers == v1::Layout::DAY_NUMBERS_UNSPECIFIED) {
    return BadInput("the day is ", Quoted(days), ", and sources differ on which day a number ",
                    "means; say which, as in --day-numbers sunday-0 or --day-numbers monday-1");
  }
  const bool from_one =
      day_numbers == v1::Layout::MONDAY_IS_1 || day_numbers == v1::Layout::SUNDAY_IS_1;
  const bool from_sunday =
      day_numbers == v1::Layout::SUNDAY_IS_0 || day_numbers == v1::Layout::SUNDAY_IS_1;
  const int first = from_one ? 1 : 0;
  std::vector<absl::string_view> names;
  for (const absl::string_view each :
       absl::StrSplit(days, absl::ByAnyChar(",; "), absl::SkipEmpty())) {
    int number = 0;
    if (!absl::SimpleAtoi(absl::StripSuffix(each, ".0"), &number) || number < first ||
        number > first + 6) {
      return BadInput("the day is ", Quoted(each), ", but must be from ", first, " to ", first + 6);
    }
    names.push_back(DayName(number - first + (from_sunday ? 6 : 0)));
  }
  return absl::StrJoin(names, ",");
}

std::string JoinTimes(absl::string_view opens, absl::string_view closes) {
  // pandas puts a day before a time that it has parsed.
  for (const absl::string_view day : {"0 days ", "1900-01-01 "}) {
    absl::ConsumePrefix(&opens, day);
    absl::ConsumePrefix(&closes, day);
  }
  if (IsNullMarker(opens) && IsNullMarker(closes)) return "";
  const bool word =
      std::ranges::none_of(opens, absl::ascii_isdigit) && (IsNullMarker(closes) || closes == opens);
  return word ? std::string(opens) : absl::StrCat(opens, "-", closes);
}

}  // namespace maitre
