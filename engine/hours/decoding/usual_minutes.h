#pragma once

#include <array>
#include <cstdint>

#include "absl/types/span.h"
#include "engine/records/week.h"
#include "maitre/state.h"

namespace maitre {

// Restores the minutes of predicted times. Weeks are learned by the hour, so an opening at 11:30 is
// predicted as 11:00. If most training listings that round to an hour have the same minutes, a
// predicted time gets those minutes. That never changes which hours count as open.
class UsualMinutes {
 public:
  void Fit(absl::Span<const v1::Business* const> businesses);

  // Takes an interval of whole hours. It does not change midnight, or an interval of a whole day.
  void Refine(v1::Interval& interval) const;

  void Transfer(sdk::State& state) { state(opens_, closes_); }

 private:
  // For each whole hour: minutes to add, from -29 to 30.
  std::array<int8_t, Week::kHoursPerDay> opens_ = {};
  std::array<int8_t, Week::kHoursPerDay> closes_ = {};
};

}  // namespace maitre
