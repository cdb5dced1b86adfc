#include "engine/hours/statements/statement.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace maitre {
namespace {

bool Overlaps(const DayHours& hours, int first, int end) {
  return std::ranges::any_of(hours.shifts(), [&](const DayHours::Shift& shift) {
    return shift.opens < end && first < shift.closes;
  });
}

bool OpenDuring(const Statement& statement, const DayHours& hours) {
  const auto from = [&](int first) {
    const int end = first + statement.end - statement.minute;
    // The small hours may be listed as the start of a day, and not as the end of the one before.
    return Overlaps(hours, first, end) ||
           Overlaps(hours, first - kMinutesPerDay, end - kMinutesPerDay);
  };
  return from(statement.minute) || (statement.other_minute && from(*statement.other_minute));
}

// Whether a time that is said to be closed lies between lunch and dinner, and so implies both.
bool IsBreak(const Statement& statement) {
  return statement.grade == Statement::kFirm && 13 * 60 <= statement.minute &&
         statement.minute < 18 * 60 && statement.end <= 21 * 60;
}

}  // namespace

std::string ToString(const Statement& statement) {
  constexpr const char* kKinds[] = {"closed", "open",   "opens",           "closes",  "24 hours",
                                    "open",   "closed", "closed for good", "reopened"};
  constexpr const char* kGrades[] = {"", " (loose)", " (partial)", " (visit)"};
  constexpr const char* kDays[] = {"Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"};
  std::string text = absl::StrCat(statement.change ? "now " : "", statement.denied ? "not " : "",
                                  kKinds[statement.kind]);
  const bool during =
      statement.kind == Statement::kOpenDuring || statement.kind == Statement::kClosedDuring;
  if (during || statement.kind == Statement::kOpensAt || statement.kind == Statement::kClosesAt)
    absl::StrAppend(&text, " ", FormatClock(statement.minute));
  if (during) absl::StrAppend(&text, "-", FormatClock(statement.end));
  std::vector<const char*> days;
  for (int day = 0; day < Week::kDays; ++day) {
    if ((statement.days >> day & 1) != 0) days.push_back(kDays[day]);
  }
  if (!days.empty())
    absl::StrAppend(&text, " ", statement.days == kEveryDay ? "daily" : absl::StrJoin(days, ","));
  return text + kGrades[statement.grade];
}

std::optional<bool> Holds(const Statement& statement, const DayHours& hours, int tolerance) {
  const bool partial = statement.grade == Statement::kPartial;
  const auto near = [&](int minute) {
    return std::abs(minute - statement.minute) <= tolerance ||
           (statement.other_minute && std::abs(minute - *statement.other_minute) <= tolerance);
  };
  const bool all_hours = hours.closes() - hours.opens() >= kMinutesPerDay - 1;
  const auto unless_partial = [&](bool holds) {
    return holds || !partial ? std::optional(holds) : std::nullopt;
  };
  if (statement.kind == Statement::kClosed) return unless_partial(hours.closed());
  if (statement.kind == Statement::kOpen) return !hours.closed();
  if (hours.closed()) return std::nullopt;
  switch (statement.kind) {
    case Statement::kOpensAt:
      if (partial && hours.opens() < statement.minute - tolerance) return std::nullopt;
      return (!all_hours && near(hours.opens())) != statement.denied;
    case Statement::kClosesAt:
      if (!all_hours && near(hours.closes())) return !statement.denied;
      if (partial && (all_hours || hours.closes() > statement.minute)) return std::nullopt;
      return statement.denied;
    case Statement::kAllHours:
      return all_hours != statement.denied;
    case Statement::kOpenDuring:
      return OpenDuring(statement, hours);
    case Statement::kClosedDuring:
      if (IsBreak(statement) &&
          (hours.opens() >= statement.minute || hours.closes() <= statement.end)) {
        return false;
      }
      return unless_partial(!OpenDuring(statement, hours));
    default:
      return std::nullopt;
  }
}

}  // namespace maitre
