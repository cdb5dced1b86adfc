#include "clients/cli/render/answers.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "clients/cli/render/table.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

constexpr int kDays = 7;
constexpr int kHoursPerDay = 24;
constexpr const char* kDayNames[kDays] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};

// One for each fifth of the range of probability.
constexpr const char* kShades[] = {"· ", "░░", "▒▒", "▓▓", "██"};
constexpr int kShadeCount = std::size(kShades);

constexpr int kIdWidth = 22;  // Of Yelp's ids.
constexpr int kNameWidth = 28;
constexpr int kCityWidth = 16;
constexpr int kCategoriesWidth = 26;

std::string DayHours(const v1::PredictHoursResponse& week, int day) {
  std::vector<std::string> stretches;
  for (const v1::Interval& interval : week.intervals()) {
    if (interval.day() != v1::MONDAY + day) continue;
    const bool all_day = interval.opens() == "00:00" && interval.closes() == "00:00";
    stretches.push_back(all_day ? "24 hours" : interval.opens() + "-" + interval.closes());
  }
  return stretches.empty() ? "closed" : absl::StrJoin(stretches, ", ");
}

std::string WeekHours(const v1::PredictHoursResponse& week) {
  std::vector<std::string> runs;
  for (int first = 0, last = 0; first < kDays; first = ++last) {
    const std::string hours = DayHours(week, first);
    while (last + 1 < kDays && DayHours(week, last + 1) == hours) ++last;
    const std::string through = last > first ? absl::StrCat("-", kDayNames[last]) : "";
    runs.push_back(absl::StrCat(kDayNames[first], through, " ", hours));
  }
  return absl::StrJoin(runs, "; ");
}

std::string Grid(const v1::PredictHoursResponse& week) {
  std::string scale;
  for (int hour = 0; hour < kHoursPerDay; hour += 3) absl::StrAppendFormat(&scale, "%-6d", hour);
  Table grid({{""}, {scale}, {""}});
  for (int day = 0; day < kDays; ++day) {
    std::string shades;
    const int end = std::min((day + 1) * kHoursPerDay, week.open_probability_size());
    for (int hour = day * kHoursPerDay; hour < end; ++hour) {
      const int shade = static_cast<int>(week.open_probability(hour) * kShadeCount);
      shades += kShades[std::clamp(shade, 0, kShadeCount - 1)];
    }
    grid.Add({kDayNames[day], shades, DayHours(week, day)});
  }
  return grid.Render();
}

bool FellBack(const v1::PredictHoursResponse& week) {
  return week.basis() == v1::PredictHoursResponse::SIMILAR_RESTAURANTS;
}

std::string Heading(const v1::RecommendResponse& list) {
  const std::string user = list.user_id().empty() ? "this person" : Printable(list.user_id());
  if (list.basis() == v1::RecommendResponse::POPULARITY) {
    return absl::StrCat("No ratings by ", user,
                        " are known, so this list is what is popular and well liked.");
  }
  return absl::StrCat("For ", user, ", from ", Count(list.rating_count(), "rating"), ":");
}

std::string Categories(const v1::Recommendation& restaurant) {
  std::vector<std::string> telling(restaurant.categories().begin(), restaurant.categories().end());
  std::erase(telling, "Restaurants");
  return absl::StrJoin(telling, ", ");
}

}  // namespace

std::string Render(const v1::PredictHoursResponse& week) {
  std::string title = Printable(week.name().empty() ? week.business_id() : week.name());
  if (!week.name().empty() && !week.business_id().empty()) {
    absl::StrAppend(&title, " (", Printable(week.business_id()), ")");
  }
  const std::string basis =
      FellBack(week)
          ? "There is no review text, so these are the usual hours of similar restaurants."
          : absl::StrCat("Inferred from ", Count(week.review_count(), "review"), ".");
  return absl::StrCat(title, title.empty() ? "" : "\n\n", Grid(week), "\nChance of being open: 0% ",
                      absl::StrJoin(kShades, ""), " 100%\n", basis, "\nExpect about ",
                      Percent(week.expected_error()), " of the week's hours to be wrong.\nFrom ",
                      Describe(week.provenance()), ".\n");
}

std::string RenderLine(const v1::PredictHoursResponse& week) {
  return absl::StrFormat("%s  %s  %4s error  %s%s\n", Pad(week.business_id(), kIdWidth),
                         Pad(Truncate(week.name(), kNameWidth), kNameWidth),
                         Percent(week.expected_error()), WeekHours(week),
                         FellBack(week) ? "  (no review text: hours of similar restaurants)" : "");
}

std::string Render(const v1::RecommendResponse& list) {
  Table table({{"#", Table::kRight},
               {"RESTAURANT"},
               {"LIKE", Table::kRight},
               {"CITY"},
               {"CATEGORIES"},
               {"ID"}});
  int rank = 0;
  for (const v1::Recommendation& restaurant : list.recommendations()) {
    table.Add({Count(++rank), Truncate(restaurant.name(), kNameWidth),
               Percent(restaurant.like_probability()), Truncate(restaurant.city(), kCityWidth),
               Truncate(Categories(restaurant), kCategoriesWidth), restaurant.business_id()});
  }
  const std::string body =
      rank == 0 ? "No restaurant is left to recommend.\n"
                : table.Render() +
                      "\nLIKE is the chance of four or five stars. The order also weighs the "
                      "chance of going.\n";
  return absl::StrCat(Heading(list), "\n\n", body, "From ", Describe(list.provenance()), ".\n");
}

std::string Describe(const v1::Provenance& provenance) {
  std::string text = absl::StrCat("model ", provenance.model(), "@", provenance.model_version());
  if (!provenance.dataset().empty()) {
    absl::StrAppend(&text, ", dataset ", provenance.dataset(), " revision ", provenance.revision());
  }
  return text;
}

}  // namespace maitre::cli
