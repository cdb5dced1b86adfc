#pragma once

#include <bitset>
#include <functional>
#include <vector>

#include "engine/hours/decoding/day_hours.h"

namespace maitre {

// What one restaurant's reviews state about its hours, in the form in which it enters the posterior
// over each day's hours. The default is that they state nothing.
struct DayEvidence {
  // A first opening or a last closing that a statement names, in the minutes of DayHours.
  struct NamedTime {
    std::bitset<Week::kDays> days;  // From Monday.
    bool closing = false;
    int minute = 0;
  };

  // The days, from Monday, about which anything is stated.
  std::bitset<Week::kDays> days;

  // The log of how much likelier the statements are if `day` has these hours. It is added to the
  // candidate's log probability, so a constant for a day changes nothing. It must be finite. It is
  // called only for `days`, but for some hundreds of candidates on each, so it has to be cheap.
  std::function<float(int day, const DayHours& candidate)> log_ratio;

  // The candidates are the days that training listings have. For a time that few or none of them
  // have, the likeliest candidates are offered again with that time in place of their own.
  std::vector<NamedTime> times;
};

}  // namespace maitre
