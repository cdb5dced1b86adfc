// Times of opening and closing, on clocks of 12 or 24 hours.
#pragma once

#include <compare>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "engine/records/hours_text/tokens.h"

namespace maitre::hours_text {

inline constexpr int kMinutesPerDay = 24 * 60;

// In minutes after the midnight that begins its day. It closes after it opens, and by the end of
// the next day.
struct Shift {
  int opens = 0;
  int closes = 0;

  auto operator<=>(const Shift&) const = default;
};

using Shifts = absl::InlinedVector<Shift, 2>;

// The times that one rule gives.
struct Times {
  bool empty() const { return shifts.empty() && !vague; }

  Shifts shifts;
  bool vague = false;               // A shift lacks a fixed end: "17:00+" or "10:00-sunset".
  bool may_run_on = false;          // "17:00-22:00+".
  bool twelve_hour = false;         // A time has "am" or "pm".
  bool zero_to_zero = false;        // A whole day is written as "0:0-0:0".
  bool may_end_after_noon = false;  // The last shift is like "11:30-2:30".
};

// Whether a shift begins so many tokens ahead.
bool StartsShift(const Tokens& tokens, size_t ahead = 0);

// Adds the shift that comes next, such as "11:00-14:30", "5–10 pm" or "24 hours".
absl::Status ReadShift(Tokens& tokens, Times& times);

bool Overlap(const Shifts& some, const Shifts& others);

}  // namespace maitre::hours_text
