#pragma once

#include <array>
#include <optional>

#include "absl/types/span.h"
#include "engine/hours/decoding/day_chances.h"
#include "engine/pipeline/calibration.h"
#include "maitre/state.h"

namespace maitre {

// A day counts as right if its first opening and its last closing are each within this.
inline constexpr int kRightWithinMinutes = 30;

// How sure the model is of one day's answer. prediction.proto defines the fields.
struct DayEstimate {
  struct Range {
    int earliest = 0;
    int latest = 0;

    bool Holds(int minute) const { return earliest <= minute && minute <= latest; }
  };

  float right = 1;
  float closed = 0;
  // For each DayEnd, in the minutes of DayHours. Absent if the day has no chance of being open.
  std::optional<std::array<Range, 2>> ranges;
};

// Turns a day's chances into a DayEstimate that holds on restaurants which the model has not seen.
//
// The chance of being right gets Platt scaling. A range cuts a tail of equal chance off each end,
// and always includes the answer. Listed times come in lumps, so tails of 10% would leave a range
// that holds far more often than 80% of the time. The size of the tail is therefore measured, as in
// conformal prediction.
class DayCalibration {
 public:
  // What an out-of-fold answer for one day said, and how it fared.
  struct Trial {
    static Trial Of(const DayChances& chances, int day, const DayHours& answer,
                    const DayHours& listed);

    std::optional<float> odds;  // The log odds of being right, if the answer is an open day.
    bool right;
    // If the day is listed as open, for each DayEnd: the ranges with smaller tails hold its time.
    std::optional<std::array<float, 2>> largest_tails;
  };

  void Fit(absl::Span<const Trial> trials);

  DayEstimate Estimate(const DayChances& chances, int day, const DayHours& answer) const;

  void Transfer(sdk::State& state) { state(right_, surest_, tails_); }

 private:
  Calibration right_;
  float surest_ = 1;  // Below 1 only if there were too few trials to calibrate on.
  std::array<float, 2> tails_ = {0.1, 0.1};
};

}  // namespace maitre
