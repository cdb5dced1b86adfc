// The part of the year to which a rule is limited, by OpenStreetMap's months, dates and weeks.
#pragma once

#include <bitset>

#include "absl/status/statusor.h"
#include "engine/records/hours_text/tokens.h"

namespace maitre::hours_text {

inline constexpr int kDaysPerYear = 366;

// The days of any year, from January 1. A date that moves, such as Easter, is put where it falls on
// average. What is limited to certain years has no days.
using Season = std::bitset<kDaysPerYear>;

// Whether a season begins so many tokens ahead. `years_alone` admits a year with no month, which
// can only stand first in a rule: after a day, "1900-2030" is a shift.
bool StartsSeason(const Tokens& tokens, size_t ahead, bool years_alone);

// Reads "Apr-Sep", "Dec 24-26,Jan 01", "Mar Su[-1]-Oct 15", "easter -2 days", "week 01-53/2" or
// "2020-2022".
absl::StatusOr<Season> ReadSeason(Tokens& tokens);

// Reads the "[1,3]" or "[-1]" that may follow a day, and returns its first number, or 0 if there is
// no bracket.
absl::StatusOr<int> ReadNth(Tokens& tokens);

// Reads the "+1 day" or "-2 days" that may follow a date, and returns its number, or 0.
int ReadDayOffset(Tokens& tokens);

}  // namespace maitre::hours_text
