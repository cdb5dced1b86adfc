#pragma once

#include <array>
#include <bitset>
#include <optional>

#include "absl/types/span.h"
#include "engine/hours/decoding/day_hours.h"
#include "engine/hours/decoding/known_days.h"
#include "engine/hours/reliability/day_calibration.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre {

// One restaurant's week as a model answers it, before anything is withheld.
struct InferredWeek {
  // The week of these days, with the known ones in their place. A day that would run into the next
  // ends where that one opens, or at 05:00 if that one is known to be closed. The probabilities of
  // the known hours are set to 0 or 1.
  static InferredWeek Of(SevenDays days, const KnownDays& known, absl::Span<float> probabilities);

  static InferredWeek Of(Intervals intervals);

  // The estimates as the API gives them, or none. Unless the model is `confident` of this
  // restaurant, only known days get a chance of being right.
  google::protobuf::RepeatedPtrField<v1::DayEstimate> EstimatesToProto(const KnownDays& known,
                                                                       bool confident) const;

  // The first three are the same hours in three forms.
  Intervals intervals;
  SevenDays days;
  Week week;
  // Only from a model that has a DayPosterior.
  std::optional<std::array<DayEstimate, Week::kDays>> estimates;
  // Days that are likely open, but of which a false-open budget has left no hour. They are
  // withheld.
  std::bitset<Week::kDays> emptied;
};

// Marks the days of an answer whose chance of being right is absent or below `least`, and removes
// their intervals. A `least` of 0 marks none. Returns the number of days that are now withheld.
int WithholdDays(float least, v1::PredictHoursResponse& answer);

}  // namespace maitre
