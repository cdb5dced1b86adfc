// Writes a week in OpenStreetMap's `opening_hours` notation.
#pragma once

#include <string>

#include "absl/types/span.h"
#include "engine/records/week.h"

namespace maitre {

// Text that ReadHours and OpenStreetMap's own evaluator both read as these intervals, which
// must have days and valid times. That evaluator lets a rule after ";" cut off the spill of the
// night before, so a week with a spill has its rules joined by ",". Empty if there are no hours.
std::string FormatOsmHours(const Intervals& intervals, absl::Span<const int> unknown_days = {});

}  // namespace maitre
