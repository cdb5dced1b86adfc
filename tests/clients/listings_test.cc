#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "absl/strings/str_split.h"
#include "api/cell_guard.h"
#include "clients/cli/exports/audit_sheet.h"
#include "clients/cli/exports/hours_formats.h"
#include "clients/cli/exports/schema_org.h"
#include "clients/cli/exports/spreadsheet.h"
#include "clients/cli/failure.h"
#include "clients/cli/render/text.h"
#include "clients/cli/render/weeks.h"
#include "tests/one_line.h"

namespace maitre::cli {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string Refusal(const std::string& sheet) try {
  ReadSheet(sheet, "s.csv");
  return "";
} catch (const Failure& failure) {
  return failure.what();
}

TEST(Share, IsAPercentageOrAFraction) {
  EXPECT_EQ(ParseShare("5%"), 0.05F);
  EXPECT_EQ(ParseShare("0.05"), 0.05F);
  for (const char* bad : {"5", "101%", "-1%", "nan", "%", ""}) EXPECT_FALSE(ParseShare(bad)) << bad;
}

TEST(AbstainedWeek, NeverLooksClosedOrSure) {
  v1::PredictHoursResponse week;
  week.set_abstained(true);
  week.add_unfamiliar(v1::PredictHoursResponse::LANGUAGE);
  for (const std::string& text : {Render(week), RenderLine(week)}) {
    EXPECT_THAT(text, AllOf(HasSubstr("withheld"), HasSubstr("language"), Not(HasSubstr("closed")),
                            Not(HasSubstr("0% error")), Not(HasSubstr("Expect"))));
  }
  EXPECT_EQ(OsmValue(week), "unknown");
  EXPECT_THAT(SchemaOrgLine(week), Not(HasSubstr("openingHours")));
}

TEST(Spreadsheet, GuardsWhatItWouldRunOrRewrite) {
  for (const std::string text : {"=1+1", "+1 555", "-Ab", "@x", " =A1", "'-a"}) {
    EXPECT_EQ(GuardFormulas(text), "'" + text);
  }
  for (const std::string text : {"007", "1E5", "3/4", "123456789012345678", "'42"}) {
    EXPECT_EQ(GuardNumber(text), "'" + text);
  }
  for (const std::string text : {"", "42", "7aB", "'Tis"})
    EXPECT_EQ(GuardFormulas(GuardNumber(text)), text);
}

TEST(Spreadsheet, GivesRandomCellsBack) {
  constexpr absl::string_view kAlphabet = "a07E'\"=-+@,;/";
  std::mt19937 random(7);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<std::string> cells(3);
    for (std::string& cell : cells) {
      while (random() % 4 != 0) cell += kAlphabet[random() % kAlphabet.size()];
    }
    const std::string line =
        CsvLine({GuardNumber(cells[0]), GuardNumber(cells[1]), GuardNumber(cells[2])});
    std::vector<std::string> read = ParseCsv(line, ',', "test").at(0).cells;
    for (std::string& cell : read) {
      RemoveLeadingGuard(cell);
      RemoveInnerGuards(cell);
    }
    ASSERT_EQ(read, cells);
    for (const absl::string_view part : absl::StrSplit(line, absl::ByAnyChar(";,"))) {
      const size_t first = part.find_first_not_of("\" ");
      ASSERT_TRUE(first == part.npos || part.find_first_of("=+-@") != first) << line;
    }
  }
}

TEST(AuditSheet, IsReadAsASpreadsheetSavesIt) {
  const auto checks = ReadSheet(
      "\uFEFFCalls;;\r\n\r\n Verdict ;\"BUSINESS_ID\";notes;corrected_hours;suggested_hours\r\n"
      ";#NAME?;\"two\r\nlines\";;\r\n"
      "Corrected;'-a;caf\xE9;\"Mo 9:00-17:00; Tu off\";x\r\n"
      ";;;;\r\n"
      "accepted;-b;;;24/7",
      "s.csv");
  ASSERT_EQ(checks.size(), 2);
  EXPECT_EQ(OneLine(checks[0]),
            R"(business_id: "-a" verdict: CORRECTED opening_hours: "Mo 9:00-17:00; Tu off" )"
            R"(source: "s.csv:6")");
  EXPECT_EQ(OneLine(checks[1]),
            R"(business_id: "-b" verdict: ACCEPTED opening_hours: "24/7" source: "s.csv:8")");
}

TEST(AuditSheet, NamesEveryBadRow) {
  const std::string header = "business_id,verdict,corrected_hours\n";
  EXPECT_THAT(
      Refusal(header + "#NAME?,confirmed\na,correct\nb,corrected\nc,,24/7\nd,accepted\n"
                       "e,corrected,Mo,We 9:00-17:00\nf,confirmed\n"),
      AllOf(HasSubstr("s.csv:2: the spreadsheet"), HasSubstr("s.csv:3: the verdict must"),
            HasSubstr("s.csv:4: the verdict corrected needs"),
            HasSubstr("s.csv:5: corrected_hours"), HasSubstr("s.csv:6: the verdict accepted needs"),
            HasSubstr("s.csv:7: there are more"), HasSubstr("6 bad rows")));
  EXPECT_THAT(Refusal(header + "a,corrected,\"Mo\n"), HasSubstr("s.csv:2: a quotation mark"));
  EXPECT_THAT(Refusal("business_id,name\n"), HasSubstr("no header"));
}

}  // namespace
}  // namespace maitre::cli
