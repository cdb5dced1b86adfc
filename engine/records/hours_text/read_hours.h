// The one reader of opening hours that are written as text. It takes OpenStreetMap's notation,
// Google's and Yelp's lists, and what people write; docs/hours-formats.md has the forms. What it
// cannot read, or could read in two ways, is INVALID_ARGUMENT with the place and the cause.
//
// Text is folded, cut into tokens in one language, read as rules, and the rules are applied to an
// ordinary week. The files beside this one do those steps. All functions are thread-safe.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/records/week.h"

namespace maitre {

// The limit for one week, whether it is one text or several entries.
inline constexpr size_t kMostHoursBytes = 16'384;

// A week with no holiday in it. A shift past midnight belongs to the day on which it opens.
struct WrittenHours {
  Intervals intervals;            // In order from Monday, with times as HH:MM.
  std::vector<int> unknown_days;  // Values of v1::Day, in order.
  std::vector<int> closed_days;   // Those that the text closes, and not those that it leaves out.
  bool never_open = false;        // It closes all seven days, and names no exception.

  // The rules that say more than such a week can, as of holidays, and the first of them.
  int rules_set_aside = 0;
  std::string first_set_aside;
  // Whether a rule was taken as its author meant it, and not as OpenStreetMap's notation has it.
  bool mended_slip = false;
  // Whether a list gives Monday as "0:0-0:0".
  bool zero_to_zero_monday = false;
};

// Reads a week from a file, such as "Mo-Fr 11:00-14:30,17:00-22:00; Su,PH off".
absl::StatusOr<WrittenHours> ReadHours(absl::string_view text);

// Reads entries that each name their days, such as "Monday 11 AM–10 PM". They add to one another.
absl::StatusOr<WrittenHours> ReadHoursEntries(absl::Span<const std::string> entries);

// Reads what a person typed. Unlike a file, it may not be empty or name a day and say nothing of
// it.
absl::StatusOr<WrittenHours> ReadTypedHours(absl::string_view text);

// The same where only the week can be kept, so that a rule which says more is refused.
absl::StatusOr<WrittenHours> ReadTypedWeek(absl::string_view text);

// Replaces all that a business says of its hours. It keeps `text` if that says more than the week.
void SetHours(WrittenHours hours, absl::string_view text, v1::Business& business);

}  // namespace maitre
