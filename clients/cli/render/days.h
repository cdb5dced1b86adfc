// The days of an inferred week as text. A `day` counts from 0 for Monday.
#pragma once

#include <string>

#include "maitre/v1/prediction.pb.h"

namespace maitre::cli {

inline constexpr int kDays = 7;
inline constexpr const char* kDayNames[kDays] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};

// Whether the answer leaves this day unknown. It then has no intervals, just as a closed day has.
bool IsWithheld(const v1::PredictHoursResponse& week, int day);

// "11:00-14:00, 17:00-22:00", "24 hours", "closed" or "withheld".
std::string DayHours(const v1::PredictHoursResponse& week, int day);

// "10:30 to 11:30", or one time if both ends are the same. Empty for a range that is not set.
std::string RangeText(const v1::TimeRange& range);

// Part of a line: "Mon-Fri 11:00-21:00 (55-62%); Sat withheld; Sun closed (known)".
std::string WeekHours(const v1::PredictHoursResponse& week);

// Part of a line: "Mon 62%, Tue 55%", for the days that are shown and have a chance of being right.
std::string RightChances(const v1::PredictHoursResponse& week);

// Whole lines: a table of the days with their hours, chances and ranges, and how to read it.
std::string RenderDays(const v1::PredictHoursResponse& week);

}  // namespace maitre::cli
