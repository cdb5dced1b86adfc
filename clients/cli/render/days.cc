#include "clients/cli/render/days.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "clients/cli/render/table.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

// An empty estimate stands in where the model gives none.
const v1::DayEstimate& EstimateOf(const v1::PredictHoursResponse& week, int day) {
  return day < week.days_size() ? week.days(day) : v1::DayEstimate::default_instance();
}

// What follows the hours of the days from `first` to `last`, which are all known or all not.
std::string ChanceOfRun(const v1::PredictHoursResponse& week, int first, int last) {
  const v1::DayEstimate& estimate = EstimateOf(week, first);
  if (IsWithheld(week, first) || !estimate.has_right_probability()) return "";
  if (estimate.known()) return " (known)";
  std::vector<float> chances;
  for (int day = first; day <= last; ++day)
    chances.push_back(EstimateOf(week, day).right_probability());
  const std::string least = Chance(std::ranges::min(chances));
  const std::string most = Chance(std::ranges::max(chances));
  if (least == most) return absl::StrCat(" (", least, ")");
  return absl::StrCat(" (", absl::StripSuffix(least, "%"), "-", most, ")");
}

}  // namespace

bool IsWithheld(const v1::PredictHoursResponse& week, int day) {
  return week.abstained() || EstimateOf(week, day).withheld();
}

std::string DayHours(const v1::PredictHoursResponse& week, int day) {
  if (IsWithheld(week, day)) return "withheld";
  std::vector<std::string> stretches;
  for (const v1::Interval& interval : week.intervals()) {
    if (interval.day() != v1::MONDAY + day) continue;
    const bool all_day = interval.opens() == "00:00" && interval.closes() == "00:00";
    stretches.push_back(all_day ? "24 hours" : interval.opens() + "-" + interval.closes());
  }
  return stretches.empty() ? "closed" : absl::StrJoin(stretches, ", ");
}

std::string RangeText(const v1::TimeRange& range) {
  if (range.earliest() == range.latest()) return range.earliest();
  return absl::StrCat(range.earliest(), " to ", range.latest());
}

std::string WeekHours(const v1::PredictHoursResponse& week) {
  const auto alike = [&](int a, int b) {
    return DayHours(week, a) == DayHours(week, b) &&
           (IsWithheld(week, a) || EstimateOf(week, a).known() == EstimateOf(week, b).known());
  };
  std::vector<std::string> runs;
  for (int first = 0, last = 0; first < kDays; first = ++last) {
    while (last + 1 < kDays && alike(first, last + 1)) ++last;
    const std::string through = last > first ? absl::StrCat("-", kDayNames[last]) : "";
    runs.push_back(absl::StrCat(kDayNames[first], through, " ", DayHours(week, first),
                                ChanceOfRun(week, first, last)));
  }
  return absl::StrJoin(runs, "; ");
}

std::string RightChances(const v1::PredictHoursResponse& week) {
  std::vector<std::string> chances;
  for (int day = 0; day < kDays; ++day) {
    const v1::DayEstimate& estimate = EstimateOf(week, day);
    if (IsWithheld(week, day) || !estimate.has_right_probability()) continue;
    const char* state = DayHours(week, day) == "closed" ? " closed " : " ";
    chances.push_back(absl::StrCat(kDayNames[day], state, Chance(estimate.right_probability())));
  }
  return absl::StrJoin(chances, ", ");
}

std::string RenderDays(const v1::PredictHoursResponse& week) {
  if (week.days().empty()) {
    Table table({{"DAY"}, {"INFERRED HOURS"}});
    for (int day = 0; day < kDays; ++day) table.Add({kDayNames[day], DayHours(week, day)});
    return table.Render() + "\nFor each day's chances, train the model again with --set folds=4.\n";
  }
  Table table({{"DAY"},
               {"INFERRED HOURS"},
               {"RIGHT", Table::kRight},
               {"CLOSED", Table::kRight},
               {"OPENS"},
               {"CLOSES"}});
  for (int day = 0; day < kDays; ++day) {
    const v1::DayEstimate& estimate = EstimateOf(week, day);
    if (estimate.known() && !IsWithheld(week, day)) {
      table.Add({kDayNames[day], DayHours(week, day), "known", "", "", ""});
      continue;
    }
    table.Add({kDayNames[day], DayHours(week, day),
               estimate.has_right_probability() ? Chance(estimate.right_probability()) : "?",
               Chance(estimate.closed_probability()), RangeText(estimate.opens()),
               RangeText(estimate.closes())});
  }
  return table.Render() +
         "\nRIGHT is the chance that the day is right to within 30 minutes at both ends.\n"
         "CLOSED is the chance that it does not open that day. If it does open, each of\n"
         "the two ranges holds 4 times in 5.\n";
}

}  // namespace maitre::cli
