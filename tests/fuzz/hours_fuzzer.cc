#include "absl/strings/str_split.h"
#include "api/quoted.h"
#include "engine/ingest/values/listed_hours.h"
#include "engine/records/hours_text/read_hours.h"
#include "engine/records/osm_hours.h"
#include "tests/fuzz/fuzz.h"

namespace maitre {
namespace {

void Check(const absl::StatusOr<HoursNotes>& notes, v1::Business& business) {
  if (!notes.ok()) {
    const absl::string_view message = notes.status().message();
    Require(absl::IsInvalidArgument(notes.status()) && Escaped(message) == message,
            "a refusal is one line of text");
    return;
  }
  Require(business.hours_text().empty() == (notes->rules_set_aside == 0),
          "the text is kept if, and only if, a rule is set aside");
  Require(!business.never_open() || (business.hours().empty() && business.unknown_days().empty()),
          "what never opens has no hours");
  Require(NormalizeHours(business).ok(), "what is read is a valid week");
  HasSuspiciousHours(business);
  const Week week = Week::FromIntervals(business.hours());
  Require(Week::FromIntervals(week.ToIntervals()) == week, "a week's intervals give it back");

  business.clear_hours_text();
  business.clear_never_open();
  v1::Business again;
  Require(SetWrittenWeek(FormatOsmHours(business.hours(), business.unknown_days()), again).ok() &&
              NormalizeHours(again).ok() &&
              again.SerializeAsString() == business.SerializeAsString(),
          "hours come back from OpenStreetMap's notation");
}

}  // namespace

void Fuzz(absl::string_view input) {
  v1::Business business;
  const std::vector<std::string> entries = absl::StrSplit(input, '#');
  const absl::StatusOr<HoursNotes> notes =
      entries.size() > 1 ? AddListedHours(entries, business) : SetWrittenWeek(input, business);
  Check(notes, business);
  if (notes.ok() && entries.size() == 1 && ReadTypedWeek(input).ok()) {
    Require(notes->rules_set_aside == 0 || business.hours().empty(), "typed text is read whole");
  }
}

}  // namespace maitre
