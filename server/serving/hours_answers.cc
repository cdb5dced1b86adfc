#include "server/serving/hours_answers.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "engine/records/osm_hours.h"

namespace maitre {
namespace {

// `given` holds the days that came as fields.
absl::StatusOr<KnownDays> KnownWith(absl::string_view text, v1::PredictHoursRequest given) {
  if (absl::StripAsciiWhitespace(text).empty()) return KnownDays::Of(given);
  // In plain OpenStreetMap text, a day that is not named is closed.
  const absl::StatusOr<OsmHours> hours = ParseOsmHours(absl::StrCat("Mo-Su unknown; ", text));
  if (!hours.ok()) return At("the known days", hours.status());
  given.mutable_known_hours()->MergeFrom(hours->intervals);
  for (int day = v1::MONDAY; day <= v1::SUNDAY; ++day) {
    if (std::ranges::count(hours->unknown_days, day) == 0 &&
        std::ranges::count(hours->intervals, day, &v1::Interval::day) == 0) {
      given.add_known_closed_days(static_cast<v1::Day>(day));
    }
  }
  return KnownDays::Of(given);
}

}  // namespace

absl::StatusOr<KnownDays> KnownIn(const v1::PredictHoursRequest& request) {
  return KnownWith(request.known_opening_hours(), request);
}

absl::StatusOr<KnownDays> KnownIn(const v1::BatchPredictHoursRequest& request) {
  return KnownWith(request.known_opening_hours(), {});
}

void Finish(const v1::Provenance& provenance, v1::PredictHoursResponse& answer) {
  *answer.mutable_provenance() = provenance;
  if (answer.abstained()) return;
  std::vector<int> withheld;
  for (const v1::DayEstimate& day : answer.days()) {
    if (day.withheld()) withheld.push_back(day.day());
  }
  const std::string text = FormatOsmHours(answer.intervals(), withheld);
  answer.set_opening_hours(text.empty() ? "off" : text);
}

}  // namespace maitre
