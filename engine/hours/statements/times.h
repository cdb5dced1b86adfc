// Settles am and pm, by what is usual for a restaurant.
#pragma once

#include <optional>

#include "engine/hours/statements/terms.h"

namespace maitre::statements {

// In the minutes of DayHours.
struct Reading {
  int minute;
  std::optional<int> other;  // A less likely one, if there is one that is plausible.
};

// Restaurants open at 7 in the morning and at 4 in the afternoon.
Reading AsOpening(const Clock& clock);

// They close at 9 in the evening and at 1 at night.
Reading AsClosing(const Clock& clock);

// A moment in a day that runs from 5am to 5am.
Reading AsMoment(const Clock& clock);

struct Range {
  Reading opens;
  Reading closes;  // Later.
};

Range AsRange(const Clock& first, const Clock& last);

}  // namespace maitre::statements
