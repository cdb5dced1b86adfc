// The steps from 168 probabilities to days that are given to the minute, each by itself.
#include <bit>
#include <numeric>
#include <random>

#include "engine/hours/decoding/day_decoder.h"
#include "engine/hours/decoding/day_features.h"
#include "engine/hours/decoding/decoder.h"
#include "engine/hours/inferred_week.h"
#include "engine/hours/recipes/closed_days.h"
#include "engine/records/hours_text/read_hours.h"
#include "engine/records/osm_hours.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::Pointwise;

v1::Business Listed(const std::string& hours, const std::string& name = "") {
  const WrittenHours week = Ok(ReadHours(hours));
  v1::Business business;
  business.set_name(name);
  *business.mutable_hours() = week.intervals;
  business.mutable_unknown_days()->Assign(week.unknown_days.begin(), week.unknown_days.end());
  return business;
}

DayHours Day(const std::string& times) { return ListedDays(Listed("Mo " + times))[0].value(); }

// Up to four shifts, by the quarter of an hour.
DayHours RandomDay(std::mt19937& random) {
  std::vector<DayHours::Shift> shifts(random() % 5);
  for (DayHours::Shift& shift : shifts) {
    shift.opens = 15 * (random() % 96);
    shift.closes = std::min<int>(shift.opens + 15 * (1 + random() % 40), 29 * 60);
  }
  return DayHours(shifts);
}

DayChances RandomChances(std::mt19937& random) {
  DayChances chances({DayHours()});
  for (int i = 0; i < 60; ++i) chances.Add(RandomDay(random));
  for (int day = 0; day < Week::kDays; ++day) {
    for (float& chance : chances.Of(day)) chance = std::pow(1 + random() % 100, 4);
  }
  chances.Normalise();
  return chances;
}

std::vector<float> RandomProbabilities(std::mt19937& random) {
  std::vector<float> probabilities(Week::kHours);
  for (float& probability : probabilities) probability = (1 + random() % 99) / 100.0;
  return probabilities;
}

TEST(DayHours, JoinsShiftsAndCountsPastMidnight) {
  EXPECT_EQ(Day("14:00-18:00,11:30-14:00"), Day("11:30-18:00"));
  EXPECT_EQ(Day("07:00-08:00,09:00-10:00,10:15-12:00,17:00-22:00"),
            Day("07:00-08:00,09:00-12:00,17:00-22:00"));
  EXPECT_EQ(Day("18:00-02:00").closes(), 26 * 60);
  EXPECT_EQ(Day("00:00-24:00").closes(), kMinutesPerDay);
  EXPECT_TRUE(Day("11:00-23:45").Within(30, Day("11:30-14:00,17:00-00:15")));
  EXPECT_FALSE(Day("11:00-22:00").Within(30, Day("11:00-22:31")));
  EXPECT_FALSE(Day("00:00-00:15").Within(30, DayHours()));
}

TEST(DayHours, AWeekThatNeverClosesHasOneForm) {
  EXPECT_EQ(ListedDays(Listed("Mo-Su 07:00-07:00")), ListedDays(Listed("24/7")));
  EXPECT_EQ(ListedDays(Listed("Mo-Sa 07:00-07:00"))[0].value().opens(), 7 * 60);
}

TEST(DayHours, MeanTheSameAsTheirIntervals) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    SevenDays days;
    Intervals intervals;
    for (int day = 0; day < Week::kDays; ++day) {
      days[day] = RandomDay(random);
      days[day].AppendTo(intervals, day);
      ASSERT_EQ(DayHours::Of(intervals, day), days[day]);
    }
    ASSERT_EQ(WeekOf(days), Week::FromIntervals(intervals));
  }
}

TEST(DayChances, AgreeWithSumsOverTheCandidates) {
  std::mt19937 random(2);
  const DayChances chances = RandomChances(random);
  std::vector<float> written(Week::kHours);
  std::vector<float> summed(Week::kHours);
  chances.WriteProbabilities(absl::MakeSpan(written));
  for (int day = 0; day < Week::kDays; ++day) {
    const DayHours& asked = chances.candidates()[day];
    float within = 0;
    for (size_t i = 0; i < chances.candidates().size(); ++i) {
      within += chances.candidates()[i].Within(120, asked) * chances.Of(day)[i];
      for (int hour = 0; hour < Week::kHoursPerDay; ++hour)
        summed[WorkingHour(day, hour)] += (chances.patterns()[i] >> hour & 1) * chances.Of(day)[i];
    }
    EXPECT_NEAR(chances.OfBeingWithin(120, day, asked), within, 1e-5);
  }
  EXPECT_THAT(written, Pointwise(FloatNear(1e-5), summed));
}

TEST(DayDecoder, TakesTheLikelierMinutesOfTheSameHours) {
  DayChances chances({DayHours(), Day("11:00-22:00"), Day("11:30-22:00"), Day("17:00-22:00")});
  for (int day = 0; day < Week::kDays; ++day)
    std::ranges::copy(std::array{0.1F, 0.2F, 0.4F, 0.3F}, chances.Of(day).begin());
  std::vector<float> probabilities(Week::kHours);
  chances.WriteProbabilities(absl::MakeSpan(probabilities));
  const DayDecoder decoder(chances, probabilities);
  EXPECT_THAT(decoder.At(), Each(Day("11:30-22:00")));
  EXPECT_THAT(decoder.At(0.8), Each(Day("17:00-22:00")));
  EXPECT_THAT(decoder.At(2), Each(DayHours()));
}

TEST(DayDecoder, NeverOpensLongerAtAHigherThreshold) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 20; ++trial) {
    const DayDecoder decoder(RandomChances(random), RandomProbabilities(random));
    for (int step = 0; step < 20; ++step) {
      EXPECT_GE(std::popcount(PatternOf(decoder.At(0.05 * step)[trial % 7])),
                std::popcount(PatternOf(decoder.At(0.05 * (step + 1))[trial % 7])));
    }
  }
}

TEST(DayCalibration, MendsChancesThatAreTooSure) {
  std::mt19937 random(4);
  struct Case {
    DayChances chances;
    DayHours answer;
    DayHours listed;
  };
  // The listed day is drawn from flatter chances than those that are claimed.
  const auto draw = [&] {
    Case drawn = {DayChances({DayHours()})};
    const int width = 1 + random() % 4;
    std::vector<double> truth = {0};
    for (int step = -20; step <= 20; ++step) {
      const int16_t opens = 600 + 10 * step;
      const size_t i = drawn.chances.Add(DayHours({{opens, static_cast<int16_t>(opens + 600)}}));
      drawn.chances.Of(0)[i] = std::exp(-1.0 * std::abs(step) / width);
      truth.push_back(std::exp(-0.6 * std::abs(step) / width));
    }
    for (int day = 1; day < Week::kDays; ++day) drawn.chances.Of(day)[0] = 1;
    drawn.chances.Normalise();
    drawn.answer = Day("10:00-20:00");
    drawn.listed =
        drawn.chances.candidates()[std::discrete_distribution(truth.begin(), truth.end())(random)];
    return drawn;
  };
  // The mean of the chance less its outcome, and the share of openings that are in their range.
  const auto judge = [&](const DayCalibration& calibration) {
    constexpr int kCases = 2000;
    std::pair<double, double> means;
    for (int i = 0; i < kCases; ++i) {
      const auto [chances, answer, listed] = draw();
      const DayEstimate estimate = calibration.Estimate(chances, 0, answer);
      means.first += (estimate.right - answer.Within(kRightWithinMinutes, listed)) / kCases;
      means.second += 1.0 * estimate.ranges.value()[kOpening].Holds(listed.opens()) / kCases;
    }
    return means;
  };
  std::vector<DayCalibration::Trial> trials;
  for (int i = 0; i < 2000; ++i) {
    const auto [chances, answer, listed] = draw();
    trials.push_back(DayCalibration::Trial::Of(chances, 0, answer, listed));
  }
  DayCalibration calibration;
  EXPECT_GT(judge(calibration).first, 0.1);
  EXPECT_LT(judge(calibration).second, 0.75);
  calibration.Fit(trials);
  EXPECT_NEAR(judge(calibration).first, 0, 0.04);
  EXPECT_NEAR(judge(calibration).second, 0.8, 0.04);
}

class FourListings : public ::testing::Test {
 protected:
  FourListings() {
    listings_.Fit({&businesses_[0], &businesses_[1], &businesses_[2], &businesses_[3]});
  }

  size_t PositionOf(const DayHours& hours) const {
    const absl::Span<const DayHours> days = listings_.days();
    return std::ranges::find(days, hours) - days.begin();
  }

  const std::array<v1::Business, 4> businesses_ = {
      Listed("Mo-Su 11:30-22:00", "Blue Door North"), Listed("Mo-Su 11:30-22:00", "Blue Door"),
      Listed("Tu-Fr 11:00-22:00; Sa 17:00-01:00", "Ember"),
      Listed("Su unknown; Mo-Sa 06:07-14:00", "Dawn")};
  TrainingListings listings_;
};

TEST_F(FourListings, AListingCannotVouchForItself) {
  EXPECT_EQ(listings_.RelativesOf(businesses_[0], TrainingListings::kChain, {}).size(), 2);
  EXPECT_EQ(listings_.RelativesOf(businesses_[0], TrainingListings::kChain, 0).size(), 1);
  const std::vector<float> probabilities = ListedLabels(Listed("Mo-Su 06:07-14:00"));
  const auto chance_of_its_hours = [&](TrainingListings::Own own) {
    const DayQuestion question = {businesses_[3], probabilities, own};
    return DayFeatures(listings_, DayChances(listings_.days()), question)
        .ChancesIfOpen(DayFeatures::InitialWeights())(PositionOf(Day("06:07-14:00")), 0);
  };
  EXPECT_GT(chance_of_its_hours(std::nullopt), 0.9);
  EXPECT_EQ(chance_of_its_hours(3), 0);
}

TEST_F(FourListings, TheGradientIsThatOfTheLikelihood) {
  std::mt19937 random(5);
  const std::vector<float> probabilities = RandomProbabilities(random);
  const WeekHours listed = ListedDays(businesses_[2]);
  DayQuestion question = {businesses_[0], probabilities};
  question.known[2] = listed[2];
  const DayFeatures features(listings_, DayChances(listings_.days()), question);
  const auto loss = [&](const Eigen::VectorXf& weights) {
    double sum = 0;
    for (const int day : {0, 1, 3, 4, 5, 6}) {
      const float closed = features.ChancesOfClosed(weights)[day];
      const float times = features.ChancesIfOpen(weights)(PositionOf(listed[day].value()), day);
      sum -= std::log(listed[day].value().closed() ? closed : (1 - closed) * times);
    }
    return sum;
  };
  const Eigen::VectorXf weights = 0.2 * DayFeatures::InitialWeights();
  Eigen::VectorXf gradient = Eigen::VectorXf::Zero(weights.size());
  features.AddGradientOfClosed(weights, listed, gradient);
  features.AddGradientOfTimes(weights, listings_.listing(2), gradient);
  for (Eigen::Index i = 0; i < weights.size(); ++i) {
    const Eigen::VectorXf step = 0.005 * Eigen::VectorXf::Unit(weights.size(), i);
    EXPECT_NEAR(gradient[i], (loss(weights + step) - loss(weights - step)) / 0.01, 0.02) << i;
  }
}

TEST(SplitLabels, GiveAClosedDayTheUsualHours) {
  Labels weeks = {Block::Dense(1, Week::kHours)};
  weeks.values.values = ListedLabels(Listed("Su unknown; Tu-Fr 11:00-22:00; Sa 17:00-02:00"));
  const Labels split = SplitLabels(weeks);
  const absl::Span<const float> labels = split.values.Row(0);
  EXPECT_THAT(labels.subspan(ClosedColumn(0), Week::kDays),
              ElementsAre(1, 0, 0, 0, 0, 0, ::testing::IsNan()));
  EXPECT_EQ(PatternOf(labels, 0), PatternOf(Day("11:00-22:00")));
  EXPECT_EQ(labels[5 * 24 + 12], 0);  // Saturday is open, and so keeps its own hours.
}

TEST(InferredWeek, ANightEndsBeforeTheNextDayOpens) {
  SevenDays days;
  days[0] = days[2] = Day("18:00-07:00");
  days[1] = Day("06:00-14:00");
  std::vector<float> probabilities(Week::kHours, 0.5);
  const InferredWeek week =
      InferredWeek::Of(days, KnownDays::Of(3, DayHours()), absl::MakeSpan(probabilities));
  EXPECT_EQ(FormatOsmHours(week.intervals), "Mo 18:00-06:00, Tu 06:00-14:00, We 18:00-05:00");
  EXPECT_EQ(probabilities[3 * 24 + 12], 0);
}

TEST(InferredWeek, ANightRunsOnUntilAKnownDayOpens) {
  SevenDays days;
  days[0] = Day("22:00-08:00");
  std::vector<float> probabilities(Week::kHours, 0.5);
  EXPECT_EQ(
      InferredWeek::Of(days, KnownDays::Of(1, days[0]), absl::MakeSpan(probabilities)).days[0],
      days[0]);
}

TEST(InferredWeek, AWeekThatNeverClosesHasOneForm) {
  SevenDays days;
  days.fill(Day("06:00-06:00"));
  std::vector<float> probabilities(Week::kHours, 1);
  EXPECT_EQ(FormatOsmHours(InferredWeek::Of(days, {}, absl::MakeSpan(probabilities)).intervals),
            "24/7");
}

TEST(DayCalibration, ClaimsLittleAfterFewTrials) {
  DayChances chances({DayHours(), Day("11:00-22:00")});
  chances.Of(0)[1] = 1;
  const DayHours answer = chances.candidates()[1];
  DayCalibration calibration;
  calibration.Fit(std::vector(70, DayCalibration::Trial::Of(chances, 0, answer, answer)));
  EXPECT_NEAR(calibration.Estimate(chances, 0, answer).right, 0.68, 0.01);
}

TEST(KnownDays, TakeAPartlyListedWeekButNotAWholeOne) {
  EXPECT_FALSE(KnownDays().WithPartlyListed(Listed("Tu 11:00-22:00")).any());
  const v1::Business part = Listed("Th-Su unknown; Tu-We 11:00-22:00");
  const std::optional<DayHours> unknown;
  EXPECT_THAT(KnownDays::Of(2, Day("09:00-12:00")).WithPartlyListed(part).days(),
              ElementsAre(DayHours(), Day("11:00-22:00"), Day("09:00-12:00"), unknown, unknown,
                          unknown, unknown));
}

}  // namespace
}  // namespace maitre
