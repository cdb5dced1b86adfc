#include "clients/cli/render/weeks.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "clients/cli/render/answers.h"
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

std::string DayHours(const v1::PredictHoursResponse& week, int day) {
  if (week.abstained()) return "withheld";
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

// "region", "language" or "region and language".
std::string Unfamiliar(const v1::PredictHoursResponse& week) {
  return absl::StrJoin(week.unfamiliar(), " and ", [](std::string* out, int way) {
    *out += absl::AsciiStrToLower(v1::PredictHoursResponse::Unfamiliar_Name(way));
  });
}

std::string Title(const v1::PredictHoursResponse& week) {
  if (week.name().empty() || week.business_id().empty()) {
    return Printable(week.name() + week.business_id());
  }
  return Printable(absl::StrCat(week.name(), " (", week.business_id(), ")"));
}

std::string Doubt(const v1::PredictHoursResponse& week) {
  switch (week.basis()) {
    case v1::PredictHoursResponse::SIMILAR_RESTAURANTS:
      return "no review text: hours of similar restaurants";
    case v1::PredictHoursResponse::EARLIER_REVIEWS:
      return "by its reviews at training: train again to count changes";
    case v1::PredictHoursResponse::OWN_LISTING:
      return "the model saw its listing: train with --set folds=4";
    default:
      return "";
  }
}

std::string Basis(const v1::PredictHoursResponse& week) {
  if (FellBack(week)) return "Inferred from similar restaurants, as there is no review text.\n";
  return absl::StrCat("Inferred from ", Count(week.review_count(), "review"),
                      Doubt(week).empty() ? "" : " (" + Doubt(week) + ")", ".\n");
}

std::string Trust(const v1::PredictHoursResponse& week) {
  std::string lines =
      week.has_expected_error()
          ? absl::StrCat("Confidence ", Percent(week.confidence()), ": expect about ",
                         Percent(week.expected_error()), " of the week's hours to be wrong.\n")
      : week.unfamiliar().empty()
          ? "The model claims no confidence.\n"
          : absl::StrCat("The model is unfamiliar with this ", Unfamiliar(week),
                         ", so it claims no confidence.\n");
  if (week.abstained()) {
    lines +=
        "That falls short of --min-confidence, or no hour is sure enough to call open, so the "
        "hours are withheld.\n";
  }
  return lines;
}

std::string QuoteLines(const v1::PredictHoursResponse& week) {
  std::string lines;
  for (const std::string& quote : Quotes(week)) absl::StrAppend(&lines, "    ", quote, "\n");
  return lines;
}

std::string WithCaveats(const std::string& hours, const v1::PredictHoursResponse& week) {
  const std::string caveats = Caveats(week);
  return absl::StrCat(week.abstained() ? "withheld" : hours,
                      caveats.empty() ? "" : "  (" + caveats + ")");
}

std::string JoinPresent(std::vector<std::string> parts, absl::string_view separator) {
  std::erase(parts, "");
  return Printable(absl::StrJoin(parts, separator));
}

}  // namespace

std::string Render(const v1::PredictHoursResponse& week) {
  const std::string title = Title(week);
  const std::string quotes = QuoteLines(week);
  return absl::StrCat(title, title.empty() ? "" : "\n\n", Grid(week), "\nChance of being open: 0% ",
                      absl::StrJoin(kShades, ""), " 100%\n", Basis(week), Trust(week),
                      quotes.empty() ? "" : "Evidence:\n", quotes, "From ",
                      Describe(week.provenance()), ".\n");
}

std::string RenderLine(const v1::PredictHoursResponse& week) {
  return absl::StrFormat("%s  %s  %4s error  %s\n%s", Pad(week.business_id(), kIdWidth),
                         Pad(Truncate(week.name(), kNameWidth), kNameWidth),
                         week.has_expected_error() ? Percent(week.expected_error()) : "?",
                         WithCaveats("inferred: " + WeekHours(week), week), QuoteLines(week));
}

std::string Render(const v1::AuditFinding& finding, int rank) {
  const v1::PredictHoursResponse& suggested = finding.suggested();
  const std::string contact =
      JoinPresent({Address(finding.business()), finding.business().phone()}, "; ");
  return absl::StrFormat("%d. %s, suspicion %.2f\n%s    listed:    %s\n    inferred:  %s\n%s\n",
                         rank, Title(suggested), finding.suspicion(),
                         contact.empty() ? "" : "    " + contact + "\n",
                         finding.listed_opening_hours(),
                         WithCaveats(suggested.opening_hours(), suggested), QuoteLines(suggested));
}

std::string Caveats(const v1::PredictHoursResponse& week) {
  return JoinPresent(
      {week.abstained() ? "too little confidence" : "",
       week.unfamiliar().empty() ? "" : "unfamiliar " + Unfamiliar(week), Doubt(week)},
      "; ");
}

std::vector<std::string> Quotes(const v1::PredictHoursResponse& week) {
  std::vector<std::string> quotes;
  for (const v1::Quote& quote : week.evidence()) {
    quotes.push_back(absl::StrCat("\"", Printable(quote.sentence()), "\""));
    if (!quote.has_date()) continue;
    quotes.back() += absl::FormatTime(" (%Y-%m-%d)", absl::FromUnixSeconds(quote.date().seconds()),
                                      absl::UTCTimeZone());
  }
  return quotes;
}

std::string Address(const v1::Business& business) {
  return JoinPresent({business.address(), business.city(),
                      JoinPresent({business.state(), business.postal_code()}, " ")},
                     ", ");
}

}  // namespace maitre::cli
