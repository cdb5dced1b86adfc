#include "engine/hours/evaluation/day_scores.h"

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

namespace maitre {
namespace {

constexpr double kPrintableAccuracy = 0.8;
constexpr double kLeastChances[] = {0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9};

// The largest share of the outcomes, taken from the highest score down, of which enough happened.
double PrintableShare(std::vector<Outcome> outcomes) {
  std::ranges::sort(outcomes, std::greater(), &Outcome::score);
  size_t printable = 0;
  size_t right = 0;
  for (size_t taken = 1; taken <= outcomes.size(); ++taken) {
    right += outcomes[taken - 1].happened;
    const bool tied = taken < outcomes.size() && outcomes[taken].score == outcomes[taken - 1].score;
    if (!tied && right >= kPrintableAccuracy * taken) printable = taken;
  }
  return 1.0 * printable / outcomes.size();
}

// What a caller gets from each value of min_day_probability.
void ReportByLeastChance(absl::Span<const Outcome> outcomes, const Report& report) {
  for (const double least : kLeastChances) {
    Ratio printed, right;
    for (size_t at = 0; at < outcomes.size();) {
      int days = 0;
      int kept = 0;
      int kept_right = 0;
      for (const uint32_t unit = outcomes[at].unit;
           at < outcomes.size() && outcomes[at].unit == unit; ++at, ++days) {
        const bool keeps = outcomes[at].score >= static_cast<float>(least);
        kept += keeps;
        kept_right += keeps && outcomes[at].happened;
      }
      printed.Add(kept, days);
      right.Add(kept_right, kept);
    }
    const Report point = report.Slice("by day probability", least);
    point.Add("days_printed", printed.Result());
    point.Add("printed_right", right.Result());
  }
}

}  // namespace

DayScores DayScores::Of(const Examples& test, absl::Span<const InferredWeek> weeks) {
  DayScores scores;
  for (size_t i = 0; i < test.size(); ++i) {
    const WeekHours listed = ListedDays(*test.businesses[i]);
    // The number of known days of which something is true.
    const auto days_where = [&](const auto& holds) {
      int count = 0;
      for (int day = 0; day < Week::kDays; ++day)
        count += listed[day] && holds(*listed[day], weeks[i].days[day]);
      return count;
    };
    using Day = const DayHours&;
    const auto open_within = [&](int minutes) {
      return days_where([&](Day is, Day said) { return !is.closed() && said.Within(minutes, is); });
    };
    const int open = days_where([](Day is, Day) { return !is.closed(); });
    const int closed = days_where([](Day is, Day) { return is.closed(); });
    const int called_closed = days_where([](Day, Day said) { return said.closed(); });
    const int found = days_where([](Day is, Day said) { return is.closed() && said.closed(); });
    scores.times_exact.Add(open_within(0), open);
    scores.times_within_30.Add(open_within(kRightWithinMinutes), open);
    scores.week_exact.Add(open_within(0) + found == Week::kDays, open + closed == Week::kDays);
    scores.openings_off_the_hour.Add(days_where([](Day is, Day said) {
                                       return is.opens() % 60 != 0 && said.opens() == is.opens();
                                     }),
                                     days_where([](Day is, Day) { return is.opens() % 60 != 0; }));
    scores.closed_recall.Add(found, closed);
    scores.closed_precision.Add(found, called_closed);
    scores.closed_f1.Add(2 * found, closed + called_closed);
  }
  return scores;
}

void DayScores::ReportTo(const Report& report) const {
  report.Add("times_exact", times_exact.Result());
  report.Add("times_within_30", times_within_30.Result());
  report.Add("week_exact", week_exact.Result());
  report.Add("openings_off_the_hour", openings_off_the_hour.Result());
  report.Add("closed_recall", closed_recall.Result());
  report.Add("closed_precision", closed_precision.Result());
  report.Add("closed_f1", closed_f1.Result());
}

void DayScores::ReportDifferences(const DayScores& other, const Report& report) const {
  report.Add(DifferenceIn("times_exact"), times_exact.Less(other.times_exact));
  report.Add(DifferenceIn("times_within_30"), times_within_30.Less(other.times_within_30));
  report.Add(DifferenceIn("closed_f1"), closed_f1.Less(other.closed_f1));
}

void ReportDayEstimates(const Examples& test, absl::Span<const InferredWeek> weeks,
                        const Report& report) {
  std::vector<Outcome> outcomes;
  std::array<Ratio, 2> in_range;
  for (uint32_t i = 0; i < test.size(); ++i) {
    if (!weeks[i].estimates) continue;
    const WeekHours listed = ListedDays(*test.businesses[i]);
    int open = 0;
    std::array<int, 2> held = {};
    for (int day = 0; day < Week::kDays; ++day) {
      if (!listed[day]) continue;
      const DayEstimate& estimate = (*weeks[i].estimates)[day];
      outcomes.push_back(
          {i, estimate.right, weeks[i].days[day].Within(kRightWithinMinutes, *listed[day])});
      if (listed[day]->closed()) continue;
      ++open;
      for (const DayEnd end : {kOpening, kClosing})
        held[end] += estimate.ranges && (*estimate.ranges)[end].Holds(listed[day]->time(end));
    }
    for (const DayEnd end : {kOpening, kClosing}) in_range[end].Add(held[end], open);
  }
  if (outcomes.empty()) return;
  // Sampling noise can only raise this error, so a confidence interval around it would mislead.
  std::optional<Estimate> calibration = CalibrationError(outcomes).Result();
  if (calibration) calibration->interval.reset();
  report.Add("day_calibration_error", calibration);
  report.Add("opening_in_range", in_range[kOpening].Result());
  report.Add("closing_in_range", in_range[kClosing].Result());
  report.Add("printable_days", Estimate{PrintableShare(outcomes), std::nullopt, test.size()});
  ReportByLeastChance(outcomes, report);
}

}  // namespace maitre
