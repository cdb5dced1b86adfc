#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "api/measurements.h"
#include "clients/cli/dashed_ids.h"
#include "clients/cli/json.h"
#include "clients/cli/render/answers.h"
#include "clients/cli/render/measurements.h"
#include "clients/cli/render/resources.h"
#include "clients/cli/render/table.h"
#include "clients/cli/render/text.h"
#include "clients/cli/render/weeks.h"

namespace maitre::cli {
namespace {

using testing::HasSubstr;

template <typename Message>
Message From(absl::string_view json) {
  Message message;
  ParseJson(json, "test", message);
  return message;
}

TEST(Text, NothingSteersTheTerminal) {
  EXPECT_EQ(Printable("a\033[2J\u009b\xff\r\nb"), "a\uFFFD[2J\uFFFD\uFFFD  b");
  EXPECT_EQ(PrintableLines("a\r\nb\n"), "a \nb\n");
}

TEST(Text, IsMeasuredInColumns) {
  EXPECT_EQ(Width("寿司 cafe\u0301"), 9);
  EXPECT_EQ(Truncate("寿司寿司", 6), "寿司…");
  EXPECT_EQ(Truncate("寿司", 4), "寿司");
}

TEST(Text, NumbersReadWell) {
  EXPECT_EQ(Count(1'002'003, "business"), "1,002,003 businesses");
  EXPECT_EQ(Count(1, "review"), "1 review");
  EXPECT_EQ(Bytes(999'999), "1.0 MB");
}

TEST(Table, AlignsWideCharacters) {
  Table table({{"NAME"}, {"N", Table::kRight}});
  table.Add({"寿司屋", "7"});
  table.Add({"a\nb", "120"});
  EXPECT_EQ(table.Render(), "NAME      N\n寿司屋    7\na b     120\n");
}

TEST(Week, ShowsShadesIntervalsAndFallbacks) {
  const auto week = From<v1::PredictHoursResponse>(R"({
    "openProbability": [0, 0.3, 0.5, 0.7, 1], "basis": "SIMILAR_RESTAURANTS", "intervals": [
      {"day": "MONDAY", "opens": "17:00", "closes": "02:00"},
      {"day": "TUESDAY", "opens": "17:00", "closes": "02:00"},
      {"day": "SUNDAY", "opens": "00:00", "closes": "00:00"}]})");
  EXPECT_THAT(Render(week), HasSubstr("Mon  · ░░▒▒▓▓██"));
  EXPECT_THAT(Render(week), HasSubstr("no review text"));
  EXPECT_THAT(RenderLine(week), HasSubstr("Mon-Tue 17:00-02:00; Wed-Sat closed; Sun 24 hours"));
}

TEST(Measurements, AreTablesOfCandidatesByMetrics) {
  auto evaluation = From<v1::Evaluation>(R"({"measurements": [
    {"candidate": "a", "slice": "all", "metric": "error", "value": 0.091, "low": 0.08,
     "high": 0.1, "n": 9},
    {"candidate": "a", "slice": "all", "metric": "auc", "value": 0.7, "n": 9},
    {"candidate": "a", "slice": "all", "metric": "ndcg", "value": 0.1, "n": 4},
    {"candidate": "a", "slice": "tuesday", "metric": "error", "value": 0.2, "n": 9}]})");
  for (v1::Measurement& row : *evaluation.mutable_measurements()) DescribeMeasurement(row);
  EXPECT_EQ(RenderMeasurements(evaluation, 80), R"(
CANDIDATE    N  ERROR              AUC    NDCG
a          4-9   9.1% [8.0, 10.0]  0.700  0.100

SLICE    CANDIDATE  N  ERROR
tuesday  a          9  20.0%

Brackets hold 95% confidence intervals.
)");
  EXPECT_THAT(RenderMeasurements(evaluation, 35), HasSubstr("\nCANDIDATE    N  AUC    NDCG\n"));
}

TEST(Measurements, GetTheUnitOfTheirMetric) {
  using M = v1::Measurement;
  for (const auto& [metric, unit] : {std::pair{"error", M::SHARE},
                                     {"error_over_first", M::SHARE},
                                     {"precision_difference", M::SHARE},
                                     {"recall_at_20_over_nearby", M::NUMBER},
                                     {"wins_on_test", M::COUNT},
                                     {"never_wins", M::FLAG}}) {
    M row;
    row.set_metric(metric);
    DescribeMeasurement(row);
    EXPECT_EQ(row.unit(), unit) << metric;
  }
}

TEST(Measurements, GetTheKindSubjectAndSettingOfTheirSlice) {
  for (const auto& [slice, expected] :
       {std::pair{"all", "WHOLE||"},
        {"in Mesa, AZ", "PART||"},
        {"confusion", "CONFUSION||"},
        {"history 20+", "HISTORY|20+|"},
        {"by hour", "CURVE|hour|"},
        {"by words.stem=porter", "CURVE|words.stem|porter"},
        {"tuning words(ngrams=2) > tfidf", "TUNING|words(ngrams=2) > tfidf|"},
        {"against a@1", "COMPARISON|a@1|"},
        {"grid of k=1", "GRID|k=1|"},
        {"winners on test in own", "WINNERS||"}}) {
    v1::Measurement row;
    row.set_slice(slice);
    DescribeMeasurement(row);
    EXPECT_EQ(v1::Measurement::SliceKind_Name(row.slice_kind()) + "|" + row.subject() + "|" +
                  row.setting(),
              expected);
  }
}

TEST(Pipeline, IsSpelledFromItsParts) {
  const auto pipeline = From<v1::Pipeline>(R"({"parts": {"learner": {"component": "ridge"},
    "branches": [{"steps": [{"component": "words", "parameters": {"b": "2", "a": "1"}},
                            {"component": "tfidf"}]}, {"steps": [{"component": "metadata"}]}]}})");
  EXPECT_EQ(Spelling(pipeline), "words(a=1, b=2) > tfidf + metadata | ridge");
}

TEST(DashedIds, AreToldFromOptions) {
  for (const std::string id : {"-Abcdefghijklmnopqrst1", "--Abcdefghijklmnopqrs1", "-b1"}) {
    const std::string escaped = EscapeDashedIds({id}).front();
    EXPECT_NE(escaped.front(), '-');
    EXPECT_EQ(Unescape(escaped), id);
  }
  const std::vector<std::string> options = {"-h", "-", "--mising", "--limit5", "--model=Hours2024"};
  EXPECT_EQ(EscapeDashedIds(options), options);
  EXPECT_NE(EscapeDashedIds({"--", "--all"}).front().front(), '-');
}

}  // namespace
}  // namespace maitre::cli
