#include "engine/ingest/values/listed_hours.h"
#include "engine/records/osm_hours.h"
#include "tests/fuzz/fuzz.h"

namespace maitre {

void Fuzz(absl::string_view input) {
  v1::Business business;
  if (!SetWrittenWeek(input, business).ok()) return;
  if (!NormalizeHours(business).ok() || business.hours().empty()) return;
  HasSuspiciousHours(business);
  const Week week = Week::FromIntervals(business.hours());
  Require(Week::FromIntervals(week.ToIntervals()) == week, "a week's intervals give it back");

  v1::Business again;
  Require(SetWrittenWeek(FormatOsmHours(business.hours(), business.unknown_days()), again).ok() &&
              again.SerializeAsString() == business.SerializeAsString(),
          "hours come back from OpenStreetMap's notation");
}

}  // namespace maitre
