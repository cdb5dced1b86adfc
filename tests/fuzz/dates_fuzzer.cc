#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "engine/ingest/values/dates.h"
#include "tests/fuzz/fuzz.h"

namespace maitre {

// The input is a column of dates, with "|" between them.
void Fuzz(absl::string_view input) {
  DateParser column(v1::DATE_ORDER_UNSPECIFIED);
  for (const absl::string_view text : absl::StrSplit(input, '|')) {
    const absl::StatusOr<std::optional<int64_t>> parsed = column.Parse(text);
    if (!parsed.ok()) continue;
    const std::optional<int64_t> seconds = *parsed;
    Require(seconds || !column.settled(), "once the order is settled, no date waits");
    if (!seconds) continue;
    const std::string iso = absl::FormatTime("%E4Y-%m-%dT%H:%M:%SZ",
                                             absl::FromUnixSeconds(*seconds), absl::UTCTimeZone());
    if (iso.find('-') != 4) continue;  // A zone has pushed it out of the years 0 to 9999.
    Require(column.Parse(iso).value_or(std::nullopt) == seconds, "a date comes back from ISO 8601");
  }
}

}  // namespace maitre
