// Opening hours as files list them.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

// Sets a business's `hours` and `unknown_days` from entries such as "Monday 8:30-17:0",
// "Tue 11:00-14:00, 17:00-22:00" and "Sunday closed". A day may have several entries.
//
// "0:0-0:0" on Monday alone, beside ordinary hours on other days, is an artefact of Yelp's export
// and makes Monday unknown.
absl::Status ParseListedHours(absl::Span<const std::string> entries, v1::Business& business);

// Checks a business's `hours` and `unknown_days`, and gives them their one spelling: times as
// HH:MM, in order from Monday, without repeats.
absl::Status NormalizeHours(v1::Business& business);

// Whether normalised hours look like a slip: "23:00-23:00", or "11:00-08:30" for half past eight
// in the evening.
bool HasSuspiciousHours(const v1::Business& business);

}  // namespace maitre
