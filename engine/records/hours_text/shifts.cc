#include "engine/records/hours_text/shifts.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/status.h"

namespace maitre::hours_text {
namespace {

using enum Kind;

constexpr int kHalfDay = kMinutesPerDay / 2;
// Hardly a restaurant opens before 7 in the morning and stays open past midnight.
constexpr int kFirstMorningHour = 7;

// A time of day as it was written.
struct Clock {
  // Whether "am" or "pm" could follow it, but neither does.
  bool lacks_half() const { return !half && hour >= 1 && hour <= 12; }
  int In(Kind am_or_pm) const { return hour % 12 * 60 + minute + (am_or_pm == kPm ? kHalfDay : 0); }
  int minutes() const { return half ? In(*half) : 60 * hour + minute; }

  int hour = 0;
  int minute = 0;
  std::optional<Kind> half;
  bool half_first = false;  // As in Korean and Chinese.
  bool bare = false;        // It has no minutes and no unit.
  bool padded = false;      // "09", as only a clock of 24 hours is sure to write it.
  bool by_sun = false;
};

bool IsHalf(const Tokens& tokens, size_t ahead = 0) {
  return tokens.Is(kAm, ahead) || tokens.Is(kPm, ahead);
}

bool IsNumeral(const Tokens& tokens, size_t ahead = 0) {
  return tokens.Is(kNumber, ahead) || tokens.Is(kClock, ahead);
}

// "sunset" or "(sunset-01:00)".
bool TakeSunEvent(Tokens& tokens) {
  if (tokens.Is(kLeftRound) && tokens.Is(kSunEvent, 1) &&
      (tokens.Is(kTo, 2) || tokens.Is(kPlus, 2)) && tokens.Is(kClock, 3) &&
      tokens.Is(kRightRound, 4)) {
    tokens.MoveTo(tokens.position() + 5);
    return true;
  }
  return tokens.Take(kSunEvent);
}

// "11", "11:30", "1130", "11h30" or "11.30 Uhr".
std::optional<Clock> ReadNumerals(Tokens& tokens) {
  const Token& first = tokens.Next();
  Clock clock;
  const bool joined = first.digits > 2;
  clock.hour = joined ? first.value / 100 : first.value;
  clock.minute = joined ? first.value % 100 : first.minute;
  clock.padded = first.digits % 2 == 0 && clock.hour < 10;
  clock.bare = first.kind == kNumber && !joined;
  // In "11h-14h 18h-22h", the 18 is no number of minutes.
  if (tokens.Take(kHourUnit) && std::exchange(clock.bare, false) && tokens.Is(kNumber) &&
      tokens.Peek().digits == 2 && !tokens.Is(kHourUnit, 1)) {
    clock.minute = tokens.Next().value;
  }
  if (first.kind == kNumber && clock.minute >= 60) return std::nullopt;
  return clock;
}

std::optional<Clock> ReadClock(Tokens& tokens) {
  std::optional<Clock> clock(std::in_place);
  if (TakeSunEvent(tokens)) {
    clock->by_sun = true;
    return clock;
  }
  const auto is_named = [&] { return tokens.Is(kNoon) || tokens.Is(kMidnight); };
  std::optional<Kind> half;
  if (is_named()) {
    clock->hour = 12;
  } else {
    if (IsHalf(tokens)) half = tokens.Next().kind;
    clock = IsNumeral(tokens) ? ReadNumerals(tokens) : std::nullopt;
    if (!clock) return std::nullopt;
    clock->half_first = half.has_value();
    if (!half && IsHalf(tokens)) half = tokens.Next().kind;
  }
  if (is_named() && clock->hour == 12) half = tokens.Next().kind == kNoon ? kPm : kAm;
  // "17:00 pm" and "0:30 am" say the same thing twice, but "17:00 am" and "0:30 pm" are mistakes.
  // Japanese does write half past noon in that last way.
  if (half == kAm && clock->hour > 12) return std::nullopt;
  if (half == kPm && (clock->hour > 23 || (clock->hour == 0 && !clock->half_first))) {
    return std::nullopt;
  }
  clock->half = half;
  return clock;
}

// The half of the day of an opening time, when only the closing time names one. Google leaves out
// the first of two that are the same, as in "5–10 pm", and people also write "11–2 pm".
std::optional<Kind> HalfOfOpening(const Clock& opens, const Clock& closes) {
  if (opens.In(*closes.half) < closes.minutes()) {
    return opens.padded && closes.half == kPm ? std::nullopt : closes.half;
  }
  if (closes.half == kPm) return kAm;
  const bool may_be_morning = opens.hour >= kFirstMorningHour && opens.hour < 12;
  if (opens.padded != may_be_morning) return std::nullopt;
  return opens.padded ? kAm : kPm;
}

// Whether times with no "am" or "pm" can be taken as those of a clock of 24 hours.
bool AreOf24Hours(const Clock& opens, const Clock& closes, const Tokens& tokens) {
  if (!opens.lacks_half() || !closes.lacks_half() || opens.padded || closes.padded) return true;
  const bool in_order = opens.minutes() < closes.minutes();
  if (opens.bare || closes.bare) {
    return in_order && tokens.has_late_hours() && !tokens.has_halves();
  }
  return !tokens.has_halves() || (in_order && opens.hour >= kFirstMorningHour);
}

// Gives each time the half of the day that the other implies. False if that is in doubt.
bool SettleHalves(Clock& opens, Clock& closes, const Tokens& tokens) {
  if (closes.half && opens.lacks_half()) {
    opens.half = HalfOfOpening(opens, closes);
    return opens.half.has_value();
  }
  if (opens.half && closes.lacks_half()) {
    closes.half = opens.half;
    return opens.half_first;
  }
  return AreOf24Hours(opens, closes, tokens);
}

}  // namespace

bool StartsShift(const Tokens& tokens, size_t ahead) {
  switch (tokens.Peek(ahead).kind) {
    case kNumber:
    case kClock:
    case kNoon:
    case kMidnight:
    case kSunEvent:
    case kAllDay:
      return true;
    case kAm:
    case kPm:
      return IsNumeral(tokens, ahead + 1);
    case kLeftRound:
      return tokens.Is(kSunEvent, ahead + 1);
    default:
      return false;
  }
}

absl::Status ReadShift(Tokens& tokens, Times& times) {
  if (tokens.Take(kAllDay)) {
    times.shifts.push_back({0, kMinutesPerDay});
    return absl::OkStatus();
  }
  const size_t start = tokens.position();
  const auto refuse = [&](size_t position, absl::string_view cause) {
    tokens.MoveTo(position);
    return tokens.Refuse(cause);
  };
  const bool after_from = tokens.Peek().after_from;
  std::optional<Clock> opens = ReadClock(tokens);
  if (!opens || opens->minutes() > kMinutesPerDay) return refuse(start, "that is no time of day");

  const bool has_end = tokens.Take(kTo);
  while (has_end && tokens.Take(kTo)) continue;  // Some write a dash as "--".
  if (tokens.Take(kLate) || (!has_end && (tokens.Take(kPlus) || after_from))) {
    times.vague = true;
    return absl::OkStatus();
  }
  if (!has_end)
    return refuse(start, "give a time of opening and one of closing, as in 11:00-22:00");

  const size_t end = tokens.position();
  std::optional<Clock> closes = ReadClock(tokens);
  // OpenStreetMap counts on through the next day, as in "26:00". A bare "30" is more likely a date.
  if (!closes || closes->minutes() > (closes->bare ? 1 : 2) * kMinutesPerDay) {
    return refuse(end, "expected a time of closing, such as 22:00 or 10 pm");
  }
  times.may_run_on |= tokens.Take(kPlus);
  if (opens->by_sun || closes->by_sun) {
    times.vague = true;
    return absl::OkStatus();
  }
  // "11:30-2:30" alone ends at night, as in Yelp's files. Before another shift it may be a lunch.
  if (times.may_end_after_noon || !SettleHalves(*opens, *closes, tokens)) {
    return refuse(start,
                  "a time could be before or after noon; give both with am or pm, or write them as "
                  "in 09:00-17:00");
  }

  Shift shift = {opens->minutes() % kMinutesPerDay, closes->minutes()};
  if (opens->minutes() == kMinutesPerDay && shift.closes > kMinutesPerDay) {
    shift.opens = kMinutesPerDay;  // "24:00-26:00" is all in the next day.
  }
  times.twelve_hour |= opens->half || closes->half;
  times.zero_to_zero |= shift == Shift{0, 0} && !times.twelve_hour;
  times.may_end_after_noon =
      opens->lacks_half() && closes->lacks_half() && !closes->padded && shift.closes < shift.opens;
  if (shift.closes <= shift.opens) shift.closes += kMinutesPerDay;
  times.shifts.push_back(shift);
  return absl::OkStatus();
}

bool Overlap(const Shifts& some, const Shifts& others) {
  return std::ranges::any_of(some, [&](const Shift& one) {
    return std::ranges::any_of(others, [&](const Shift& other) {
      return one.opens < other.closes && other.opens < one.closes;
    });
  });
}

}  // namespace maitre::hours_text
