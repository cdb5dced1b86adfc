// OpenStreetMap's `opening_hours` notation, as far as it speaks of days of the week.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/records/week.h"

namespace maitre {

struct OsmHours {
  Intervals intervals;            // In order of day, with times as HH:MM.
  std::vector<int> unknown_days;  // Values of v1::Day, in order.
};

// Reads "24/7", or rules such as "Mo-Fr 11:00-14:30,17:00-22:00; Sa 12:00-02:00; Su off". A rule
// after ";" replaces the hours that open on its days, and one after "," adds to them. A spill past
// midnight belongs to the day on which it opens, so the example keeps Saturday's late hours, as
// its author means. Holidays, months, sunset and the like are INVALID_ARGUMENT.
absl::StatusOr<OsmHours> ParseOsmHours(absl::string_view text);

// Text that ParseOsmHours and OpenStreetMap's own evaluator both read as these intervals, which
// must have days and valid times. That evaluator lets a rule after ";" cut off the spill of the
// night before, so a week with a spill has its rules joined by ",". Empty if there are no hours.
std::string FormatOsmHours(const Intervals& intervals, absl::Span<const int> unknown_days = {});

}  // namespace maitre
