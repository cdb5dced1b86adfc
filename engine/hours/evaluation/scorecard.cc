#include "engine/hours/evaluation/scorecard.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "engine/evaluation/cities.h"
#include "engine/hours/evaluation/day_scores.h"
#include "engine/hours/evaluation/hours_split.h"

namespace maitre {
namespace {

constexpr int kTuesday = Week::kHoursPerDay;  // The first hour of Tuesday.
constexpr size_t kCities = 8;
constexpr double kThresholds[] = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95};

// Groups review counts into bands, within which restaurants are about equally hard to predict.
int BandOf(uint32_t reviews) {
  constexpr std::array<uint32_t, 6> kStarts = {1, 5, 10, 20, 50, 100};
  return std::ranges::upper_bound(kStarts, reviews) - kStarts.begin();
}

}  // namespace

Scorecard::Scorecard(const Examples& test, const Forecasts& forecasts)
    : test_(test), forecasts_(forecasts), all_(test.size()), weeks_(Count({})) {
  std::iota(all_.begin(), all_.end(), 0);
}

Scorecard::Confusions Scorecard::Count(Hours hours,
                                       absl::FunctionRef<bool(uint32_t, int)> open) const {
  Confusions counts(test_.size());
  for (uint32_t i = 0; i < counts.size(); ++i) {
    for (int each = 0; each < hours.count; ++each) {
      const int hour = (hours.first + each * hours.step) % Week::kHours;
      const float label = test_.weeks.values.Row(i)[hour];
      if (std::isnan(label)) continue;
      const bool said = open(i, hour);
      ++counts[i].hours;
      counts[i].closed += label == 0;
      counts[i].false_open += label == 0 && said;
      counts[i].false_closed += label == 1 && !said;
    }
  }
  return counts;
}

Scorecard::Confusions Scorecard::Count(Hours hours) const {
  return Count(hours, [&](uint32_t i, int hour) { return forecasts_.weeks[i].week.open(hour); });
}

Ratio Scorecard::Error(const Confusions& counts, absl::Span<const uint32_t> restaurants) {
  Ratio error;
  for (const uint32_t i : restaurants) error.Add(counts[i].wrong(), counts[i].hours);
  return error;
}

Ratio Scorecard::FalseOpen(const Confusions& counts, absl::Span<const uint32_t> restaurants) {
  Ratio false_open;
  for (const uint32_t i : restaurants) false_open.Add(counts[i].false_open, counts[i].closed);
  return false_open;
}

void Scorecard::ReportDifferences(const Scorecard& other, const Report& report) const {
  const auto add = [&](const char* metric, const Ratio& own, const Ratio& theirs) {
    report.Add(DifferenceIn(metric), own.Less(theirs));
  };
  add("error", Error(), other.Error());
  add("false_open", FalseOpen(weeks_, all_), FalseOpen(other.weeks_, all_));
  const DayAndProbabilityScores own = ScoreDaysAndProbabilities();
  const DayAndProbabilityScores theirs = other.ScoreDaysAndProbabilities();
  add("exact_day", own.exact_day, theirs.exact_day);
  add("log_loss", own.log_loss, theirs.log_loss);
  add("calibration_error", own.calibration_error, theirs.calibration_error);
  DayScores::Of(test_, forecasts_.weeks)
      .ReportDifferences(DayScores::Of(test_, other.forecasts_.weeks), report);
}

void Scorecard::ReportRates(const Confusions& counts, absl::Span<const uint32_t> restaurants,
                            const Report& report) {
  report.Add("error", Error(counts, restaurants).Result());
  report.Add("false_open", FalseOpen(counts, restaurants).Result());
}

void Scorecard::ReportBriefly(const Report& report) const { ReportRates(weeks_, all_, report); }

void Scorecard::ReportFully(const Report& report, absl::Span<const uint32_t> lacking) const {
  ReportBriefly(report);
  ReportDaysAndProbabilities(report);
  DayScores::Of(test_, forecasts_.weeks).ReportTo(report);
  ReportDayEstimates(test_, forecasts_.weeks, report);
  ReportGivenTuesday(report.Slice("given tuesday"));
  ReportRates(Count({kTuesday, Week::kHoursPerDay}), all_, report.Slice("tuesday"));
  ReportConfidentHalf(report.Slice("confident half"));
  ReportReweighted(report.Slice("lacking hours"), lacking);
  ReportGroups(report);
  ReportConfusion(report.Slice("confusion"));
  ReportCurves(report);
}

Scorecard::DayAndProbabilityScores Scorecard::ScoreDaysAndProbabilities() const {
  std::vector<Confusions> days;
  for (int day = 0; day < Week::kDays; ++day)
    days.push_back(Count({day * Week::kHoursPerDay, Week::kHoursPerDay}));
  Ratio exact_day, loss;
  std::vector<Outcome> outcomes;
  for (const uint32_t i : all_) {
    int known = 0;
    int exact = 0;
    for (const Confusions& day : days) {
      known += day[i].hours == Week::kHoursPerDay;
      exact += day[i].hours == Week::kHoursPerDay && day[i].wrong() == 0;
    }
    exact_day.Add(exact, known);
    double lost = 0;
    for (int hour = 0; hour < Week::kHours; ++hour) {
      const float label = test_.weeks.values.Row(i)[hour];
      if (std::isnan(label)) continue;
      outcomes.push_back({i, forecasts_.probabilities.Row(i)[hour], label == 1});
      lost += LogLoss(outcomes.back().score, label == 1);
    }
    loss.Add(lost, weeks_[i].hours);
  }
  return {exact_day, loss, CalibrationError(outcomes)};
}

void Scorecard::ReportDaysAndProbabilities(const Report& report) const {
  const DayAndProbabilityScores scores = ScoreDaysAndProbabilities();
  report.Add("exact_day", scores.exact_day.Result());
  report.Add("log_loss", scores.log_loss.Result());
  // Sampling noise can only raise this error, so a confidence interval around it would mislead.
  std::optional<Estimate> calibration = scores.calibration_error.Result();
  if (calibration) calibration->interval.reset();
  report.Add("calibration_error", calibration);
}

void Scorecard::ReportGivenTuesday(const Report& report) const {
  const std::vector<std::optional<Week>>& weeks = forecasts_.given_tuesday;
  std::vector<uint32_t> told;
  std::ranges::copy_if(all_, std::back_inserter(told),
                       [&](uint32_t i) { return weeks[i].has_value(); });
  const Hours other_days = {kTuesday + Week::kHoursPerDay, Week::kHours - Week::kHoursPerDay};
  const auto open = [&](uint32_t i, int hour) { return weeks[i] && weeks[i]->open(hour); };
  ReportRates(Count(other_days, open), told, report);
}

void Scorecard::ReportGroups(const Report& report) const {
  const auto report_group = [&](const std::string& name, const auto& belongs) {
    std::vector<uint32_t> members;
    std::ranges::copy_if(all_, std::back_inserter(members), belongs);
    ReportRates(weeks_, members, report.Slice(name));
  };
  const auto reviews = [&](uint32_t i) { return test_.rows[i].review_count; };
  report_group("reviews<10", [&](uint32_t i) { return reviews(i) < 10; });
  report_group("reviews 10-49", [&](uint32_t i) { return 10 <= reviews(i) && reviews(i) < 50; });
  report_group("reviews 50+", [&](uint32_t i) { return 50 <= reviews(i); });
  for (const std::string& city : LargestCities(test_, kCities))
    report_group("in " + city, [&](uint32_t i) { return CityOf(*test_.businesses[i]) == city; });
}

void Scorecard::ReportConfidentHalf(const Report& report) const {
  std::vector<float> expected_errors(all_.size());
  for (const uint32_t i : all_)
    expected_errors[i] = ExpectedError(forecasts_.weeks[i].week, forecasts_.probabilities.Row(i));
  std::vector<uint32_t> surest = all_;
  std::ranges::stable_sort(surest, {}, [&](uint32_t i) { return expected_errors[i]; });
  const size_t half = surest.size() / 2;
  if (expected_errors[surest.front()] == expected_errors[surest[half]])
    return;  // There is no more confident half.
  surest.resize(half);
  ReportRates(weeks_, surest, report);
}

void Scorecard::ReportReweighted(const Report& report, absl::Span<const uint32_t> lacking) const {
  struct Band {
    double tested = 0;
    double lacking = 0;
  };
  std::map<int, Band> bands;
  for (const MaitreRow& row : test_.rows) ++bands[BandOf(row.review_count)].tested;
  for (const uint32_t reviews : lacking) {
    const auto distance = [&](const auto& band) { return std::abs(band.first - BandOf(reviews)); };
    ++std::ranges::min_element(bands, {}, distance)->second.lacking;
  }
  Ratio error;
  for (const uint32_t i : all_) {
    const Band& band = bands[BandOf(test_.rows[i].review_count)];
    const double weight = band.lacking / band.tested;
    error.Add(weight * weeks_[i].wrong(), weight * weeks_[i].hours);
  }
  report.Add("error", error.Result());
}

void Scorecard::ReportConfusion(const Report& report) const {
  Ratio true_closed, false_open, false_closed, true_open;
  for (const Confusion& week : weeks_) {
    const int open = week.hours - week.closed;
    true_closed.Add(week.closed - week.false_open, week.closed);
    false_open.Add(week.false_open, week.closed);
    false_closed.Add(week.false_closed, open);
    true_open.Add(open - week.false_closed, open);
  }
  report.Add("true_closed", true_closed.Result());
  report.Add("false_open", false_open.Result());
  report.Add("false_closed", false_closed.Result());
  report.Add("true_open", true_open.Result());
}

void Scorecard::ReportCurves(const Report& report) const {
  for (int hour = 0; hour < Week::kHoursPerDay; ++hour)
    ReportRates(Count({hour, Week::kDays, Week::kHoursPerDay}), all_,
                report.Slice("by hour", hour));
  for (const double threshold : kThresholds) {
    const auto open = [&](uint32_t i, int hour) {
      return forecasts_.probabilities.Row(i)[hour] > threshold;
    };
    ReportRates(Count({}, open), all_, report.Slice("by threshold", threshold));
  }
}

}  // namespace maitre
