#include "engine/hours/statements/times.h"

#include <algorithm>

#include "engine/hours/decoding/day_hours.h"

namespace maitre::statements {
namespace {

constexpr int kHalfDay = kMinutesPerDay / 2;

}  // namespace

Reading AsOpening(const Clock& clock) {
  const int hour = clock.minute / 60;
  const int am = clock.minute;
  const int pm = clock.minute + kHalfDay;
  if (clock.settled || hour >= 9 || (clock.of_24_hours && hour >= 5)) return {am};
  if (hour >= 6) return {am, pm};
  return hour >= 4 ? Reading{pm, am} : Reading{pm};
}

Reading AsClosing(const Clock& clock) {
  const int hour = clock.minute / 60;
  const int night = clock.minute + kMinutesPerDay;
  const int pm = clock.minute + kHalfDay;
  if (clock.settled) return {hour <= 6 ? night : clock.minute};
  if (hour >= 6) return {pm};
  if (hour == 0) return {night};
  return hour <= 2 || clock.of_24_hours ? Reading{night, pm} : Reading{pm, night};
}

Reading AsMoment(const Clock& clock) {
  const int hour = clock.minute / 60;
  const int am = clock.minute + (hour < 5 ? kMinutesPerDay : 0);
  if (clock.settled || (clock.of_24_hours && hour >= 7)) return {am};
  return {clock.minute + kHalfDay, am};
}

Range AsRange(const Clock& first, const Clock& last) {
  Range range = {AsOpening(first), AsClosing(last)};
  auto& [opens, closes] = range;
  if (closes.other) {
    const int early = std::min(closes.minute, *closes.other);
    const int late = std::max(closes.minute, *closes.other);
    closes = early > opens.minute ? Reading{early, late} : Reading{late, early};
  }
  // "5 to 2pm" starts in the morning.
  if (closes.minute <= opens.minute && !first.settled && opens.minute >= kHalfDay)
    opens = {opens.minute - kHalfDay};
  if (closes.minute <= opens.minute) closes = {closes.minute + kMinutesPerDay};
  if (opens.other >= closes.minute) opens.other.reset();
  return range;
}

}  // namespace maitre::statements
