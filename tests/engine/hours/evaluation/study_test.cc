#include <google/protobuf/text_format.h>

#include <set>

#include "engine/evaluation/cities.h"
#include "engine/hours/evaluation/day_scores.h"
#include "engine/hours/evaluation/hours_split.h"
#include "engine/hours/evaluation/scorecard.h"
#include "engine/learning.h"
#include "engine/records/hours_text/read_hours.h"
#include "engine/studies.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using enum absl::StatusCode;

constexpr char kRidge[] = "candidates { name: 'c' pipeline: 'words > tfidf | ridge' }";

absl::StatusOr<v1::Evaluation> Try(const std::string& fields, const Snapshot& data = Sample()) {
  v1::EvaluateRequest request;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString("task: HOURS " + fields, &request));
  return Evaluate(Plugins(), request, data);
}

// The figures of candidate "c" in one slice.
std::vector<double> Curve(const v1::Evaluation& evaluation, const std::string& slice,
                          const std::string& metric = "error") {
  std::vector<double> values;
  for (const v1::Measurement& row : evaluation.measurements()) {
    if (row.candidate() == "c" && row.slice() == slice && row.metric() == metric)
      values.push_back(row.value());
  }
  return values;
}

const Examples& Listed() {
  static const std::vector<uint32_t> listed = Ok(ListedRestaurants(Sample()));
  static const Corpus corpus(Sample(), listed);
  static const Examples examples = Examples::Of(Sample(), listed, corpus);
  return examples;
}

TEST(HoursSplit, NoProtocolTestsOnWhatItLearnsFrom) {
  std::vector<v1::HoursProtocol> protocols(3);
  protocols[1].set_folds(7);
  protocols[2].set_city(CityOf(*Listed().businesses[0]));
  for (const v1::HoursProtocol& protocol : protocols) {
    const HoursSplit split = Ok(HoursSplit::By(protocol, false, Listed(), nullptr));
    size_t tested = 0;
    for (const auto& [test, training] : split.folds) {
      std::set<const v1::Business*> seen;
      for (const uint32_t i : training) seen.insert(split.pool.businesses[i]);
      for (const uint32_t i : test) EXPECT_TRUE(seen.insert(split.test.businesses[i]).second);
      EXPECT_EQ(seen.size(), Listed().size());
      tested += test.size();
    }
    EXPECT_EQ(tested, split.test.size());
  }
  EXPECT_EQ(Ok(HoursSplit::By({}, false, Listed(), &Listed())).test.size(), 0);
}

TEST(Scorecard, AgreesWithACountByHand) {
  // Two restaurants that never open: one with 3 reviews, said to be open for two hours on Tuesday,
  // and one with 60, said to be closed.
  Examples test = Listed().Select({0, 1});
  std::ranges::fill(test.weeks.values.values, 0);
  test.rows[0].review_count = 3;
  test.rows[1].review_count = 60;
  Forecasts forecasts = {Block::Dense(2, Week::kHours), std::vector<InferredWeek>(2),
                         std::vector<std::optional<Week>>(2)};
  for (const int hour : {35, 36}) {
    forecasts.weeks[0].week.set_open(hour);
    forecasts.probabilities.Row(0)[hour] = 0.75;
  }
  v1::Evaluation result;
  Scorecard(test, forecasts).ReportFully({result, "c"}, {1, 2, 7, 500});
  EXPECT_DOUBLE_EQ(Figure(result, "c", "error"), 2.0 / 336);
  EXPECT_DOUBLE_EQ(Figure(result, "c", "exact_day"), 13.0 / 14);
  EXPECT_DOUBLE_EQ(Figure(result, "c", "calibration_error"), 1.5 / 336);
  EXPECT_DOUBLE_EQ(Figure(result, "c", "error", "tuesday"), 2.0 / 48);
  EXPECT_DOUBLE_EQ(Figure(result, "c", "error", "reviews<10"), 2.0 / 168);
  EXPECT_DOUBLE_EQ(Figure(result, "c", "error", "lacking hours"), 0.75 * 2 / 168);
  EXPECT_DOUBLE_EQ(Figure(result, "c", "true_closed", "confusion"), 334.0 / 336);
  EXPECT_DOUBLE_EQ(Curve(result, "by hour")[11], 1.0 / 14);
  EXPECT_DOUBLE_EQ(Curve(result, "by threshold")[6], 2.0 / 336);
  EXPECT_EQ(Curve(result, "by threshold")[7], 0);
}

TEST(DayScores, AgreeWithACountByHand) {
  std::array<v1::Business, 2> businesses;
  *businesses[0].mutable_hours() = Ok(ReadHours("Tu-Sa 11:30-22:00")).intervals;
  *businesses[1].mutable_hours() = Ok(ReadHours("Mo-Sa 18:00-02:00")).intervals;
  businesses[1].add_unknown_days(v1::SUNDAY);
  Examples test = Listed().Select({0, 1});
  test.businesses = {&businesses[0], &businesses[1]};
  std::vector<InferredWeek> weeks;
  for (const char* said :
       {"Tu-We 11:30-22:00; Th 11:00-22:30; Fr,Su 11:30-21:00", "Mo-Sa 18:00-02:00"}) {
    weeks.push_back(InferredWeek::Of(Ok(ReadHours(said)).intervals));
  }
  // The first has four of seven days right, and the second all of its six.
  const std::array<DayEstimate::Range, 2> ranges = {{{11 * 60, 12 * 60}, {21 * 60, 27 * 60}}};
  weeks[0].estimates.emplace().fill({.right = 0.45, .ranges = ranges});
  weeks[1].estimates.emplace().fill({.right = 0.85, .ranges = ranges});
  v1::Evaluation result;
  DayScores::Of(test, weeks).ReportTo({result, "c"});
  ReportDayEstimates(test, weeks, {result, "c"});
  for (const auto& [metric, value] : {std::pair{"times_exact", 8.0 / 11},
                                      {"times_within_30", 9.0 / 11},
                                      {"week_exact", 0},
                                      {"openings_off_the_hour", 3.0 / 5},
                                      {"closed_recall", 0.5},
                                      {"closed_precision", 0.5},
                                      {"closed_f1", 0.5},
                                      {"opening_in_range", 5.0 / 11},
                                      {"closing_in_range", 1},
                                      {"printable_days", 6.0 / 13},
                                      {"day_calibration_error", (4 - 7 * 0.45 + 6 * 0.15) / 13}}) {
    EXPECT_NEAR(Figure(result, "c", metric), value, 1e-6) << metric;
  }
  EXPECT_DOUBLE_EQ(Curve(result, "by day probability", "printed_right").at(0), 10.0 / 13);
  EXPECT_DOUBLE_EQ(Curve(result, "by day probability", "days_printed").at(2), 6.0 / 13);
}

TEST(Study, PatternsLearnWithEitherDecision) {
  for (const std::string decision : {"own", "chances"}) {
    const v1::Evaluation result = Ok(Try(
        "candidates { name: 'c' recipe { name: 'patterns' settings { key: 'decision' value: '" +
        decision +
        "' } slots { name: 'pipeline' pipelines { spelling: 'words > tfidf | linear_svm' } } } }"));
    const double majority = Figure(result, "majority week", "error");
    EXPECT_LT(Figure(result, "c", "error"), 0.8 * majority) << decision;
    EXPECT_NEAR(Figure(result, "majority week", "error_over_first"),
                majority - Figure(result, "c", "error"), 1e-12);
    EXPECT_DOUBLE_EQ(
        Figure(result, "always open", "error") + Figure(result, "always closed", "error"), 1);
  }
}

TEST(Study, WeighingClosedHoursLowersFalseOpens) {
  for (const std::string classifier : {"logistic", "ridge"}) {
    const std::vector<double> rates =
        Curve(Ok(Try("candidates { name: 'c' pipeline: 'words > tfidf | " + classifier +
                     "' } sweeps { parameter: 'false_open_weight' values: ['1', '5'] }")),
              "by false_open_weight", "false_open");
    EXPECT_LT(rates.at(1), 0.7 * rates.at(0));
  }
}

TEST(Study, ALearningCurveFallsAndStaysAboveTheTrainingError) {
  const v1::Evaluation result = Ok(Try(std::string(kRidge) + R"(
      protocol { hours { folds: 3 training_error: true } }
      sweeps { parameter: 'restaurants' values: ['20', '5000', '9000'] one_standard_error: true })"));
  const std::vector<double> errors = Curve(result, "by restaurants");
  EXPECT_GT(errors.at(0), errors.at(1));
  EXPECT_LT(Curve(result, "by restaurants", "training_error").at(1), errors.at(1));
  EXPECT_THAT(Curve(result, "by restaurants", "chosen"), testing::ElementsAre(0, 1));
}

TEST(Study, TuningNeverReadsTheTestPart) {
  const std::string tuned =
      std::string(kRidge) +
      "sweeps { method: GRID parameter: 'ridge.lambda' values: ['1e4', '1'] }";
  const v1::Evaluation result = Ok(Try(tuned));
  EXPECT_THAT(Curve(result, "tuning ridge.lambda", "chosen"), testing::ElementsAre(0, 1));
  const Snapshot without =
      Edited(Sample(), [](Review& review) { return PartOf(review.business_id, 5) != Part::kTest; });
  EXPECT_EQ(Curve(Ok(Try(tuned, without)), "tuning ridge.lambda"),
            Curve(result, "tuning ridge.lambda"));
}

TEST(Study, EveryBuiltInOneIsValid) {
  for (const v1::Study& study : Studies()) {
    v1::EvaluateRequest request;
    request.set_task(study.task());
    request.set_study(study.name());
    EXPECT_EQ(Experiment::Plan(Plugins(), request, {}).status(), absl::OkStatus()) << study.name();
  }
}

TEST(Study, MistakesSayWhatToDo) {
  const std::string ridge = kRidge;
  EXPECT_THAT(Try("study: 'papers'"), Fails(kInvalidArgument, "it has paper, "));
  EXPECT_THAT(Try("protocol { hours { folds: 1 } }"), Fails(kInvalidArgument, "from 2 to 20"));
  EXPECT_THAT(Try("protocol { hours { city: 'Atlantis' } }"), Fails(kInvalidArgument, "largest"));
  EXPECT_THAT(Try(ridge + "sweeps { parameter: 'knn.k' values: ['1', '2'] }"),
              Fails(kInvalidArgument, "COMPONENT.PARAMETER"));
  EXPECT_THAT(Try(ridge + "sweeps { parameter: 'ridge.lambda' values: ['1', 'x'] }"),
              Fails(kInvalidArgument, "must be a number"));
  EXPECT_THAT(Try(ridge + "sweeps { parameter: 'min_reviews' values: ['1e6', '2e6'] }"),
              Fails(kFailedPrecondition, "too few restaurants"));
}

}  // namespace
}  // namespace maitre
