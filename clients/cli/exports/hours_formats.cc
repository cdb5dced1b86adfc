#include "clients/cli/exports/hours_formats.h"

#include "absl/strings/str_join.h"
#include "api/cell_guard.h"
#include "clients/cli/exports/day_columns.h"
#include "clients/cli/exports/spreadsheet.h"
#include "clients/cli/render/days.h"
#include "clients/cli/render/text.h"
#include "clients/cli/render/weeks.h"

namespace maitre::cli {
namespace {

std::string ChanceCell(float probability) { return Percent(probability, 1); }

}  // namespace

bool IsFitToPrint(const v1::PredictHoursResponse& week) {
  return !week.abstained() && !HasLikelyClosed(week) && !week.never_open();
}

std::string OsmValue(const v1::PredictHoursResponse& week) {
  return IsFitToPrint(week) ? week.opening_hours() : "unknown";
}

std::vector<std::string> OsmHeader() { return {"business_id", "opening_hours", "inferred"}; }

std::vector<std::string> OsmRow(const v1::PredictHoursResponse& week) {
  return {GuardFormulas(Printable(week.business_id())), OsmValue(week), "true"};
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
