#include "engine/records/hours_text/seasons.h"

#include <algorithm>
#include <optional>

#include "base/status.h"

namespace maitre::hours_text {
namespace {

using enum Kind;

constexpr int kMonthStarts[] = {0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335, 366};
constexpr int kAverageEaster = kMonthStarts[3] + 7;  // April 8.
constexpr int kWeeksPerYear = 53;

bool IsYear(const Tokens& tokens, size_t ahead = 0) {
  const Token& token = tokens.Peek(ahead);
  return token.kind == kNumber && token.value >= 1900 && token.value < 2100;
}

bool IsNumberUpTo(int most, const Tokens& tokens, size_t ahead = 0) {
  const Token& token = tokens.Peek(ahead);
  return token.kind == kNumber && token.value >= 1 && token.value <= most;
}

bool IsDayOfMonth(const Tokens& tokens, size_t ahead = 0) {
  const Kind next = tokens.Peek(ahead + 1).kind;
  return IsNumberUpTo(31, tokens, ahead) && next != kAm && next != kPm && next != kHourUnit &&
         next != kNoon;
}

bool StartsDate(const Tokens& tokens, size_t ahead = 0) {
  if (IsYear(tokens, ahead)) ++ahead;
  return tokens.Is(kMonth, ahead) || tokens.Is(kEaster, ahead) ||
         (tokens.Is(kMonth, ahead + 1) && IsDayOfMonth(tokens, ahead));
}

// The number of tokens in "2020", "2020+", "2020-2030/2" or a list of those.
size_t SizeOfYears(const Tokens& tokens, size_t ahead) {
  size_t at = ahead;
  while (IsYear(tokens, at)) {
    ++at;
    if (tokens.Is(kTo, at) && IsYear(tokens, at + 1)) at += 2;
    if (tokens.Is(kSlash, at) && IsNumberUpTo(99, tokens, at + 1)) at += 2;
    if (tokens.Is(kPlus, at)) ++at;
    if (!tokens.Is(kComma, at) || !IsYear(tokens, at + 1)) break;
    ++at;
  }
  return at - ahead;
}

// The first and the last day of a month, or twice the same day.
struct Date {
  int first = 0;
  int last = 0;
  std::optional<int> month;  // Set if a day of the month was given.
  bool in_one_year = false;
};

Date DayOfMonth(int month, int day) {
  const int index = std::min(kMonthStarts[month] + day, kMonthStarts[month + 1]) - 1;
  return {.first = index, .last = index, .month = month};
}

absl::StatusOr<Date> ReadMonthOrDay(Tokens& tokens) {
  if (tokens.Take(kEaster))
    return Date{.first = kAverageEaster, .last = kAverageEaster, .month = {}};
  if (tokens.Is(kNumber)) {
    const int day = tokens.Next().value;
    return DayOfMonth(tokens.Next().value, day);
  }
  const int month = tokens.Next().value;
  if (IsDayOfMonth(tokens)) return DayOfMonth(month, tokens.Next().value);
  if (tokens.Is(kDay) && tokens.Is(kLeftSquare, 1)) {
    tokens.Next();
    ASSIGN_OR_RETURN(const int nth, ReadNth(tokens));
    return DayOfMonth(month, std::max(1, nth > 0 ? 7 * nth - 3 : 34 + 7 * nth));
  }
  return Date{.first = kMonthStarts[month], .last = kMonthStarts[month + 1] - 1, .month = {}};
}

// `month` is that of the date before, which a day alone continues, as in "Dec 24-26".
absl::StatusOr<Date> ReadDate(Tokens& tokens, std::optional<int> month) {
  if (!StartsDate(tokens)) {
    if (month && IsDayOfMonth(tokens)) return DayOfMonth(*month, tokens.Next().value);
    return tokens.Refuse("expected a month or a date, such as Dec 24");
  }
  const bool in_one_year = IsYear(tokens) && tokens.Take(kNumber);
  ASSIGN_OR_RETURN(Date date, ReadMonthOrDay(tokens));
  date.in_one_year = in_one_year;
  // "Dec 25 -Su" is the Sunday before, which is near enough to the date itself.
  if (date.first == date.last && (tokens.Is(kPlus) || tokens.Is(kTo)) && tokens.Is(kDay, 1) &&
      !tokens.Peek(1).spaced) {
    tokens.MoveTo(tokens.position() + 2);
  }
  const int offset = ReadDayOffset(tokens) % kDaysPerYear + kDaysPerYear;
  date.first = (date.first + offset) % kDaysPerYear;
  date.last = (date.last + offset) % kDaysPerYear;
  return date;
}

absl::StatusOr<Season> ReadDates(Tokens& tokens) {
  Season season;
  std::optional<int> month;
  do {
    ASSIGN_OR_RETURN(const Date from, ReadDate(tokens, month));
    Date to = from;
    if (tokens.Take(kTo)) {
      ASSIGN_OR_RETURN(to, ReadDate(tokens, from.month));
    } else if (tokens.Take(kPlus)) {
      to.last = kDaysPerYear - 1;
    }
    month = to.month;
    if (from.in_one_year || to.in_one_year) continue;
    const Season since = ~Season() << from.first;
    const Season until = ~Season() >> (kDaysPerYear - 1 - to.last);
    season |= from.first <= to.last ? since & until : since | until;
  } while ((StartsDate(tokens, 1) || (month && IsDayOfMonth(tokens, 1))) && tokens.Take(kComma));
  return season;
}

absl::StatusOr<Season> ReadWeeks(Tokens& tokens) {
  const auto number = [&]() -> absl::StatusOr<int> {
    if (!IsNumberUpTo(kWeeksPerYear, tokens)) return tokens.Refuse("weeks are from 1 to 53");
    return tokens.Next().value;
  };
  Season season;
  do {
    ASSIGN_OR_RETURN(const int first, number());
    ASSIGN_OR_RETURN(const int last, tokens.Take(kTo) ? number() : first);
    ASSIGN_OR_RETURN(const int step, tokens.Take(kSlash) ? number() : 1);
    for (int i = 0; i <= (last - first + kWeeksPerYear) % kWeeksPerYear; i += step) {
      season |= Season(0b1111111) << Week::kDays * ((first - 1 + i) % kWeeksPerYear);
    }
  } while (tokens.Is(kNumber, 1) && tokens.Take(kComma));
  return season;
}

}  // namespace

bool StartsSeason(const Tokens& tokens, size_t ahead, bool years_alone) {
  if (tokens.Is(kWeek, ahead) || tokens.Is(kSeason, ahead) || StartsDate(tokens, ahead))
    return true;
  const size_t years = years_alone ? SizeOfYears(tokens, ahead) : 0;
  if (years == 0) return false;
  constexpr Kind kAfterYears[] = {kMonth, kEaster, kWeek, kDay,    kHoliday, kColon,
                                  kClock, kAllDay, kOpen, kClosed, kUnknown};
  return std::ranges::count(kAfterYears, tokens.Peek(ahead + years).kind) > 0;
}

absl::StatusOr<Season> ReadSeason(Tokens& tokens) {
  if (StartsDate(tokens)) return ReadDates(tokens);
  if (tokens.Take(kWeek)) return ReadWeeks(tokens);
  if (!tokens.Take(kSeason)) tokens.MoveTo(tokens.position() + SizeOfYears(tokens, 0));
  return Season();
}

absl::StatusOr<int> ReadNth(Tokens& tokens) {
  if (!tokens.Take(kLeftSquare)) return 0;
  int first = 0;
  do {
    const int sign = tokens.Take(kTo) ? -1 : 1;
    if (!IsNumberUpTo(5, tokens)) return tokens.Refuse("expected a number from 1 to 5");
    const int nth = sign * tokens.Next().value;
    if (first == 0) first = nth;
  } while (tokens.Take(kComma) || tokens.Take(kTo));
  if (!tokens.Take(kRightSquare)) return tokens.Refuse("expected \"]\"");
  return first;
}

int ReadDayOffset(Tokens& tokens) {
  if (!(tokens.Is(kPlus) || tokens.Is(kTo)) || !tokens.Is(kNumber, 1) || !tokens.Is(kDayUnit, 2)) {
    return 0;
  }
  const int offset = (tokens.Is(kTo) ? -1 : 1) * tokens.Peek(1).value;
  tokens.MoveTo(tokens.position() + 3);
  return offset;
}

}  // namespace maitre::hours_text
