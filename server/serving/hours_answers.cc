#include "server/serving/hours_answers.h"

#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "engine/records/hours_text/read_hours.h"
#include "engine/records/osm_hours.h"

namespace maitre {
namespace {

// `given` holds the days that came as fields.
absl::StatusOr<KnownDays> KnownWith(absl::string_view text, v1::PredictHoursRequest given) {
  if (absl::StripAsciiWhitespace(text).empty()) return KnownDays::Of(given);
  const absl::StatusOr<WrittenHours> hours = ReadTypedWeek(text);
  if (!hours.ok()) return At("the known days", hours.status());
  given.mutable_known_hours()->MergeFrom(hours->intervals);
  given.mutable_known_closed_days()->Add(hours->closed_days.begin(), hours->closed_days.end());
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
