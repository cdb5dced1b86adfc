// Opening hours as files list them.
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

// Adds to a business's `hours` from entries such as "Monday 8:30-17:0", "Sunday closed",
// "Tue 11:00-14:00, 17:00-22:00" and "Friday 5:00 PM-2:00 AM". A day may have several entries.
absl::Status AddListedHours(absl::Span<const std::string> entries, v1::Business& business);

// Sets a business's `hours` and `unknown_days` from a week in one text: OpenStreetMap's rules, or
// entries as above with semicolons or line breaks between them.
absl::Status SetWrittenWeek(absl::string_view text, v1::Business& business);

// "0:0-0:0" on Monday alone, beside ordinary hours on other days, is an artefact of Yelp's export.
// This makes such a Monday unknown. Call it on a whole week, before NormalizeHours.
void MarkMondayArtefact(v1::Business& business);

// Checks a business's `hours` and `unknown_days`, and puts them in canonical form: times as
// HH:MM, in order from Monday, without repeats.
absl::Status NormalizeHours(v1::Business& business);

// Whether normalised hours look like a typing mistake: "23:00-23:00", or "11:00-08:30" for half
// past eight in the evening.
bool HasSuspiciousHours(const v1::Business& business);

}  // namespace maitre
