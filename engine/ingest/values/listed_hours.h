// Opening hours as files list them.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

// What an import should report of a business's hours.
struct HoursNotes {
  int rules_set_aside = 0;   // If there are any, the business has its `hours_text`.
  bool mended_slip = false;  // As in "Tu-Su 11:00-14:30; 18:00-22:00".
};

// Adds to a business's hours from entries such as "Monday 8:30-17:0", "Friday 5 PM–2 AM",
// "Mon;Tue; 11:00-22:00;" and "Sunday closed". A day may have several entries, and one whose value
// is missing is left out. Entries that close all seven days set `never_open`.
absl::StatusOr<HoursNotes> AddListedHours(absl::Span<const std::string> entries,
                                          v1::Business& business);

// Sets a business's hours from a week in one text, in any form that ReadHours takes.
absl::StatusOr<HoursNotes> SetWrittenWeek(absl::string_view text, v1::Business& business);

// "0:0-0:0" on Monday alone, beside ordinary hours on other days, is an artefact of Yelp's export.
// This makes such a Monday unknown. Call it on a whole week, before NormalizeHours.
void MarkMondayArtefact(v1::Business& business);

// Checks a business's `hours` and `unknown_days`, and puts them in canonical form: times as
// HH:MM, in order from Monday, without repeats. A business with hours is not `never_open`.
absl::Status NormalizeHours(v1::Business& business);

// Whether normalised hours look like a typing mistake: "23:00-23:00", or "11:00-08:30" for half
// past eight in the evening.
bool HasSuspiciousHours(const v1::Business& business);

}  // namespace maitre
