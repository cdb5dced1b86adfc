#pragma once

#include <bitset>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/hours/decoding/day_hours.h"
#include "engine/records/week.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre {

// The days whose hours a caller has given. The default is none.
class KnownDays {
 public:
  // INVALID_ARGUMENT for a bad day or time, or a day that is given as both open and closed.
  static absl::StatusOr<KnownDays> Of(const v1::PredictHoursRequest& request);

  // One day, from 0 for Monday, with these hours.
  static KnownDays Of(int day, const DayHours& hours);

  // These days, and the other days that a business lists if it lists only part of its week.
  KnownDays WithPartlyListed(const v1::Business& business) const;

  bool any() const { return days_.any(); }
  bool has(v1::Day day) const { return days_[day - v1::MONDAY]; }

  WeekHours days() const;

  // Adds the given intervals of a day, from 0 for Monday, in order.
  void AppendTo(Intervals& intervals, int day) const;

  // Returns the intervals of an inferred week, with those of the known days replaced by the given
  // ones. It updates `week` to match, and sets the probabilities of the known hours to 0 or 1.
  Intervals Impose(Week& week, absl::Span<float> probabilities) const;

 private:
  std::bitset<Week::kDays> days_;
  Intervals intervals_;
};

}  // namespace maitre
