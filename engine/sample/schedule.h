#pragma once

#include <array>
#include <vector>

#include "engine/records/week.h"
#include "engine/sample/kinds.h"
#include "engine/sample/random.h"

namespace maitre::sample {

// In minutes from the day's midnight. `closes` may lie beyond the next one.
struct Shift {
  int opens;
  int closes;
};

// The shifts of each day, from Monday. A day with none is a day off.
using Schedule = std::array<std::vector<Shift>, Week::kDays>;

// The usual hours of a kind, as one owner varies them. At least five days have a shift.
Schedule DrawSchedule(const Kind& kind, Random& random);

Intervals ToIntervals(const Schedule& schedule);

}  // namespace maitre::sample
