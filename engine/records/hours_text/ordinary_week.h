// The week that rules give when there is no holiday.
#pragma once

#include <array>

#include "absl/status/statusor.h"
#include "engine/records/hours_text/rules.h"

namespace maitre::hours_text {

struct OrdinaryWeek {
  bool operator==(const OrdinaryWeek&) const = default;

  std::array<Shifts, Week::kDays> shifts;  // In order. Each opens on its day, for up to 24 hours.
  Days closed;                             // Those that a rule closes, and not those left out.
  Days unknown;
};

struct Outcome {
  OrdinaryWeek week;
  bool mended_slip = false;
};

// Applies the rules in order, after giving days to those that lack them by a slip. Where seasons
// differ, the week is the one that holds longest, among those in which the place opens.
absl::StatusOr<Outcome> OrdinaryWeekOf(Rules& rules, Source source);

}  // namespace maitre::hours_text
