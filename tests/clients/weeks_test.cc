#include "clients/cli/render/weeks.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "api/measurements.h"
#include "clients/cli/exports/audit_sheet.h"
#include "clients/cli/exports/hours_formats.h"
#include "clients/cli/exports/schema_org.h"
#include "clients/cli/exports/spreadsheet.h"
#include "clients/cli/json.h"
#include "clients/cli/render/answers.h"
#include "clients/cli/render/days.h"
#include "clients/cli/render/findings.h"
#include "clients/cli/render/hours_headlines.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using testing::Pair;

template <typename Message>
Message From(absl::string_view json) {
  Message message;
  ParseJson(json, "test", message);
  return message;
}

v1::PredictHoursResponse Week() {
  return From<v1::PredictHoursResponse>(R"({
    "businessId": "b", "name": "Nook", "expectedError": 0.08, "confidence": 0.92,
    "closedForGoodProbability": 0.04,
    "intervals": [{"day": "TUESDAY", "opens": "11:30", "closes": "22:00"},
                  {"day": "WEDNESDAY", "opens": "11:30", "closes": "22:00"},
                  {"day": "THURSDAY", "opens": "11:30", "closes": "22:00"}],
    "days": [
      {"day": "MONDAY", "rightProbability": 0.7, "closedProbability": 0.7},
      {"day": "TUESDAY", "rightProbability": 0.6, "closedProbability": 0.002,
       "opens": {"earliest": "11:00", "latest": "11:30"},
       "closes": {"earliest": "22:00", "latest": "22:00"}},
      {"day": "WEDNESDAY", "rightProbability": 0.8},
      {"day": "THURSDAY", "rightProbability": 1, "known": true},
      {"day": "FRIDAY", "rightProbability": 0.2, "withheld": true},
      {"day": "SATURDAY", "rightProbability": 0.3, "withheld": true},
      {"day": "SUNDAY", "rightProbability": 0.1, "withheld": true}],
    "evidence": [{"sentence": "Shut on Mondays.", "date": "2024-03-09T23:00:00Z"}],
    "evidenceAgainst": [{"sentence": "We came on Monday."}]})");
}

std::map<std::string, std::string> Cells(const std::string& header, const std::string& line) {
  const std::vector<CsvRow> rows = ParseCsv(header + line, ',', "test");
  EXPECT_EQ(rows.at(0).cells.size(), rows.at(1).cells.size());
  std::map<std::string, std::string> cells;
  for (size_t i = 0; i < rows[0].cells.size(); ++i) cells[rows[0].cells[i]] = rows[1].cells.at(i);
  return cells;
}

TEST(Week, ShowsEachDayWithItsChancesAndRanges) {
  EXPECT_THAT(Render(Week()), AllOf(HasSubstr(R"(
DAY  INFERRED HOURS  RIGHT  CLOSED  OPENS           CLOSES
Mon  closed            70%     70%
Tue  11:30-22:00       60%     <1%  11:00 to 11:30  22:00
Wed  11:30-22:00       80%     <1%
Thu  11:30-22:00     known
Fri  withheld          20%     <1%
)"),
                                    HasSubstr(R"(
For these hours:
  "Shut on Mondays." (2024-03-09)
Against these hours:
  "We came on Monday."
)"),
                                    HasSubstr("Expect 2.1 of 3 inferred days to be right, and 8%"),
                                    HasSubstr("closed for good is 4%")));
  EXPECT_EQ(WeekHours(Week()),
            "Mon closed (70%); Tue-Wed 11:30-22:00 (60-80%); Thu 11:30-22:00 (known); "
            "Fri-Sun withheld");
}

TEST(Week, SaysFirstThatAPlaceHasClosed) {
  v1::PredictHoursResponse week = Week();
  EXPECT_EQ(Caveats(week), "");
  week.set_closed_for_good_probability(0.8);
  EXPECT_THAT(Render(week), HasSubstr("(b)\nIt has likely closed for good: the chance is 80%."));
  EXPECT_EQ(Caveats(week), "likely closed for good: 80%");
  week.set_abstained(true);
  EXPECT_EQ(WithCaveats("24/7", week), "withheld  (likely closed for good: 80%)");
  week.set_abstained(false);
  week.set_closed_for_good(true);
  EXPECT_THAT(Render(week), HasSubstr("(b)\nMarked as closed for good."));
  EXPECT_EQ(Caveats(week), "marked as closed for good");
  EXPECT_THAT(SchemaOrgLine(week), HasSubstr(R"("closedForGood","value":true)"));
}

TEST(Week, HasItsChancesInCsv) {
  EXPECT_THAT(Cells(HoursCsvHeader(), HoursCsvLine(Week())),
              IsSupersetOf({Pair("tue_hours", "11:30-22:00"), Pair("tue_right", "60.0%"),
                            Pair("tue_closed", "0.2%"), Pair("tue_opens", "11:00 to 11:30"),
                            Pair("tue_closes", "22:00"), Pair("marked_closed", "false"),
                            Pair("closed_for_good_probability", "4.0%"),
                            Pair("evidence_against", "\"We came on Monday.\"")}));
  EXPECT_THAT(Cells(HoursCsvHeader(), HoursCsvLine({})),
              IsSupersetOf({Pair("sun_right", ""), Pair("sun_closed", ""),
                            Pair("closed_for_good_probability", "")}));
}

TEST(WithheldDay, IsNeverClosedOrOpenInAnyFormat) {
  constexpr const char* kNames[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                    "Friday", "Saturday", "Sunday"};
  constexpr const char* kColumns[] = {"mon_hours", "tue_hours", "wed_hours", "thu_hours",
                                      "fri_hours", "sat_hours", "sun_hours"};
  constexpr const char* kTexts[] = {"withheld", "closed", "06:00-06:00"};
  std::mt19937 random(5);
  for (int trial = 0; trial < 100; ++trial) {
    v1::PredictHoursResponse week;
    std::vector<int> kinds;
    for (int day = v1::MONDAY; day <= v1::SUNDAY; ++day) {
      const int kind = kinds.emplace_back(random() % 3);
      week.add_days()->set_withheld(kind == 0);
      if (kind < 2) continue;
      // These hours run into the next day, which may be withheld.
      v1::Interval& interval = *week.add_intervals();
      interval.set_day(static_cast<v1::Day>(day));
      interval.set_opens("06:00");
      interval.set_closes("06:00");
    }
    const auto cells = Cells(HoursCsvHeader(), HoursCsvLine(week));
    const std::string schema = SchemaOrgLine(week);
    const size_t start = std::min(schema.find("withheldDays"), schema.size());
    const std::string withheld = schema.substr(start, schema.find(']', start) - start);
    for (int day = 0; day < kDays; ++day) {
      ASSERT_EQ(cells.at(kColumns[day]), kTexts[kinds[day]]);
      ASSERT_THAT(Render(week), HasSubstr(std::string(kDayNames[day]) + "  " + kTexts[kinds[day]]));
      const bool has_entry = schema.find(std::string(kNames[day]) + R"(","opens")") != schema.npos;
      ASSERT_EQ(has_entry, kinds[day] != 0) << schema;
      ASSERT_EQ(withheld.find(kNames[day]) != withheld.npos, kinds[day] == 0) << schema;
    }
  }
}

TEST(Chance, IsNeverRoundedToCertainty) {
  EXPECT_EQ(Chance(0.004), "<1%");
  EXPECT_EQ(Chance(0.624), "62%");
  EXPECT_EQ(Chance(0.996), ">99%");
}

TEST(Finding, QuotesEachSentenceOnceAndTheListingsFirst) {
  v1::AuditFinding finding;
  *finding.mutable_suggested() = Week();
  EXPECT_THAT(Render(finding, 1), Not(testing::ContainsRegex("suspicion|listed")));

  finding.set_listed_opening_hours("Mo-Su 11:00-22:00");
  *finding.mutable_evidence_against_listing() = Week().evidence();
  EXPECT_THAT(Render(finding, 1), AllOf(HasSubstr("suspicion"), HasSubstr(R"(
    right:     Mon closed 70%, Tue 60%, Wed 80%, Thu >99%
    closure:   4% chance that it has closed for good
    Against the listing:
      "Shut on Mondays." (2024-03-09)
    Against the inferred hours:
      "We came on Monday."
)")));
  EXPECT_THAT(Cells(SheetHeader(), SheetLine(finding, 1)),
              IsSupersetOf({Pair("evidence_against_listing", "\"Shut on Mondays.\" (2024-03-09)"),
                            Pair("evidence_for_listing", ""), Pair("verdict", ""),
                            Pair("closed_for_good_probability", "4.0%")}));
}

TEST(Recommendations, HaveAColumnForClosuresOnlyIfSomeWereJudged) {
  auto list = From<v1::RecommendResponse>(R"({"recommendations": [
    {"name": "A", "likeProbability": 0.5}, {"name": "B", "likeProbability": 0.4}]})");
  EXPECT_THAT(Render(list), Not(HasSubstr("CLOSED")));
  list.mutable_recommendations(0)->set_closed_for_good_probability(0.62);
  EXPECT_THAT(Render(list), AllOf(HasSubstr("50%     62%"), HasSubstr("40%       ?")));
}

TEST(HoursHeadlines, AreOfTheWholeTestAndOfCandidatesWithDays) {
  auto evaluation = From<v1::Evaluation>(R"({"measurements": [
    {"candidate": "always open", "slice": "all", "metric": "error", "value": 0.5},
    {"candidate": "a", "slice": "all", "metric": "error", "value": 0.08},
    {"candidate": "a", "slice": "all", "metric": "error", "value": 0.3, "fold": 1},
    {"candidate": "a", "slice": "tuesday", "metric": "error", "value": 0.2},
    {"candidate": "a", "slice": "all", "metric": "closed_recall", "value": 0.55},
    {"candidate": "a", "slice": "all", "metric": "times_exact", "value": 0.32}]})");
  for (v1::Measurement& row : *evaluation.mutable_measurements()) DescribeMeasurement(row);
  EXPECT_THAT(RenderHoursHeadlines(evaluation), HasSubstr(R"(
           HOURS   DAYS  WITHIN  WEEKS  CLOSED DAYS  CLOSED DAYS  CLOSURES
CANDIDATE  WRONG  EXACT  30 MIN  EXACT        FOUND           F1     FOUND
a           8.0%  32.0%       -      -        55.0%            -         -

)"));
  evaluation.mutable_measurements()->RemoveLast();
  EXPECT_EQ(RenderHoursHeadlines(evaluation), "");
}

}  // namespace
}  // namespace maitre::cli
