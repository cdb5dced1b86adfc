#include "clients/cli/exports/hours_formats.h"

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "api/cell_guard.h"
#include "api/json_string.h"
#include "clients/cli/exports/day_columns.h"
#include "clients/cli/exports/spreadsheet.h"
#include "clients/cli/render/days.h"
#include "clients/cli/render/text.h"
#include "clients/cli/render/weeks.h"

namespace maitre::cli {
namespace {

constexpr char kMidnight[] = "00:00";
constexpr char kEndOfDay[] = "23:59";

using Shifts = std::vector<std::pair<std::string, std::string>>;

// In schema.org equal times mean closed, so a shift of 24 hours is cut at midnight.
std::array<Shifts, kDays> SchemaOrgShifts(const v1::PredictHoursResponse& week) {
  std::array<Shifts, kDays> days;
  for (const v1::Interval& interval : week.intervals()) {
    const int day = interval.day() - v1::MONDAY;
    const bool whole_day = interval.opens() == interval.closes();
    days.at(day).emplace_back(interval.opens(), whole_day ? kEndOfDay : interval.closes());
    if (whole_day && interval.closes() != kMidnight) {
      days[(day + 1) % kDays].emplace_back(kMidnight, interval.closes());
    }
  }
  for (Shifts& shifts : days) {
    if (shifts.empty()) shifts.emplace_back(kMidnight, kMidnight);
  }
  return days;
}

// A JSON field, or nothing for empty text. The JSON is written by hand because a protobuf Struct
// prints its fields in a different order on each run.
std::string OptionalField(const char* name, const std::string& text) {
  return text.empty() ? "" : absl::StrFormat(R"(,"%s":%s)", name, JsonString(text));
}

std::string Specifications(const v1::PredictHoursResponse& week) {
  const std::array<Shifts, kDays> days = SchemaOrgShifts(week);
  std::vector<std::string> entries;
  std::vector<std::string> withheld;
  for (int day = 0; day < kDays; ++day) {
    const std::string& name = v1::Day_Name(v1::MONDAY + day);
    const std::string url = absl::StrFormat(R"("https://schema.org/%c%s")", name.front(),
                                            absl::AsciiStrToLower(name.substr(1)));
    if (IsWithheld(week, day)) {
      withheld.push_back(url);
      continue;
    }
    for (const auto& [opens, closes] : days[day]) {
      entries.push_back(absl::StrFormat(
          R"({"@type":"OpeningHoursSpecification","dayOfWeek":%s,"opens":"%s","closes":"%s"})", url,
          opens, closes));
    }
  }
  return absl::StrFormat(
      R"(,"openingHoursSpecification":[%s]%s)", absl::StrJoin(entries, ","),
      withheld.empty() ? ""
                       : absl::StrFormat(R"(,"withheldDays":[%s])", absl::StrJoin(withheld, ",")));
}

// These formats go straight into listings, and have no room for a warning.
bool IsFitToPrint(const v1::PredictHoursResponse& week) {
  return !week.abstained() && !HasLikelyClosed(week);
}

std::string ChanceCell(float probability) { return Percent(probability, 1); }

}  // namespace

std::string OsmValue(const v1::PredictHoursResponse& week) {
  return IsFitToPrint(week) ? week.opening_hours() : "unknown";
}

std::vector<std::string> OsmHeader() { return {"business_id", "opening_hours", "inferred"}; }

std::vector<std::string> OsmRow(const v1::PredictHoursResponse& week) {
  return {GuardFormulas(Printable(week.business_id())), OsmValue(week), "true"};
}

std::string SchemaOrgLine(const v1::PredictHoursResponse& week) {
  return absl::StrCat(R"({"@context":"https://schema.org","@type":"Restaurant")",
                      OptionalField("identifier", week.business_id()),
                      OptionalField("name", week.name()), R"(,"inferred":true)",
                      week.closed_for_good() ? R"(,"closedForGood":true)" : "",
                      HasLikelyClosed(week) ? R"(,"likelyClosedForGood":true)" : "",
                      IsFitToPrint(week) ? Specifications(week) : "", "}\n");
}

std::string HoursCsvHeader() {
  // An import would take a column named "closed_for_good" for news about the business.
  std::vector<std::string> cells = {
      "business_id",      "name",          "opening_hours",
      "inferred",         "abstained",     "confidence",
      "reviews_read",     "caveats",       "evidence",
      "evidence_against", "marked_closed", "closed_for_good_probability"};
  for (int day = 0; day < kDays; ++day) {
    cells.push_back(DayColumn(day, "hours"));
    AppendEstimateHeader(day, cells);
  }
  return CsvLine(cells);
}

std::string HoursCsvLine(const v1::PredictHoursResponse& week) {
  std::vector<std::string> cells = {week.business_id(),
                                    week.name(),
                                    HoursCell(week.opening_hours()),
                                    "true",
                                    week.abstained() ? "true" : "false",
                                    ConfidenceCell(week),
                                    std::to_string(week.review_count()),
                                    Caveats(week),
                                    EvidenceCell(week.evidence()),
                                    EvidenceCell(week.evidence_against()),
                                    week.closed_for_good() ? "true" : "false",
                                    ClosureCell(week)};
  for (int day = 0; day < kDays; ++day) {
    cells.push_back(DayHours(week, day));
    AppendEstimate(week.days(), day, ChanceCell, cells);
  }
  return CsvLine(cells);
}

// A spreadsheet takes "24/7" for the 24th of July.
std::string HoursCell(const std::string& opening_hours) {
  return opening_hours == "24/7" ? "Mo-Su 00:00-24:00" : opening_hours;
}

std::string ConfidenceCell(const v1::PredictHoursResponse& week) {
  return week.has_confidence() ? ChanceCell(week.confidence()) : "";
}

std::string ClosureCell(const v1::PredictHoursResponse& week) {
  return week.has_closed_for_good_probability() ? ChanceCell(week.closed_for_good_probability())
                                                : "";
}

std::string EvidenceCell(const Quotes& quotes) { return absl::StrJoin(Quoted(quotes), " | "); }

}  // namespace maitre::cli
