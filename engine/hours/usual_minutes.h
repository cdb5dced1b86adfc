#pragma once

#include <array>
#include <cstdint>

#include "absl/types/span.h"
#include "engine/records/week.h"
#include "maitre/state.h"

namespace maitre {

// Weeks are learned by the hour, so opening at 11:30 comes back as opening at 11:00. This gives a
// time the minutes that most listings have there, which never changes the hours that are open.
class UsualMinutes {
 public:
  void Fit(absl::Span<const v1::Business* const> businesses);

  // For an interval of whole hours. Midnight stays as it is, as does a whole day.
  void Refine(v1::Interval& interval) const;

  void Transfer(sdk::State& state) { state(opens_, closes_); }

 private:
  // For each whole hour: minutes to add, from -29 to 30.
  std::array<int8_t, Week::kHoursPerDay> opens_ = {};
  std::array<int8_t, Week::kHoursPerDay> closes_ = {};
};

}  // namespace maitre
