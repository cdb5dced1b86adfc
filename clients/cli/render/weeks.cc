#include "clients/cli/render/weeks.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "clients/cli/render/answers.h"
#include "clients/cli/render/days.h"
#include "clients/cli/render/table.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

constexpr int kHoursPerDay = 24;

// One for each fifth of the range of probability.
constexpr const char* kShades[] = {"· ", "░░", "▒▒", "▓▓", "██"};
constexpr int kShadeCount = std::size(kShades);

constexpr int kIdWidth = 22;  // Of Yelp's ids.
constexpr int kNameWidth = 28;

std::string Grid(const v1::PredictHoursResponse& week) {
  std::string scale;
  for (int hour = 0; hour < kHoursPerDay; hour += 3) absl::StrAppendFormat(&scale, "%-6d", hour);
  Table grid({{""}, {scale}});
  for (int day = 0; day < kDays; ++day) {
    std::string shades;
    const int end = std::min((day + 1) * kHoursPerDay, week.open_probability_size());
    for (int hour = day * kHoursPerDay; hour < end; ++hour) {
      const int shade = static_cast<int>(week.open_probability(hour) * kShadeCount);
      shades += kShades[std::clamp(shade, 0, kShadeCount - 1)];
    }
    grid.Add({kDayNames[day], shades});
  }
  return absl::StrCat(grid.Render(), "     Chance of being open: 0% ", absl::StrJoin(kShades, ""),
                      " 100%\n");
}

// "region", "language" or "region and language".
std::string Unfamiliar(const v1::PredictHoursResponse& week) {
  return absl::StrJoin(week.unfamiliar(), " and ", [](std::string* out, int way) {
    *out += absl::AsciiStrToLower(v1::PredictHoursResponse::Unfamiliar_Name(way));
  });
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

// What a reader must know before the hours, or nothing.
std::string ClosureWarning(const v1::PredictHoursResponse& week) {
  if (week.closed_for_good()) return "Marked as closed for good. This is the week that it had.\n";
  if (week.never_open())
    return "Its listing says that it is never open. It may have had this week.\n";
  if (!HasLikelyClosed(week)) return "";
  return absl::StrCat("It has likely closed for good: the chance is ",
                      Chance(week.closed_for_good_probability()), ".\n");
}

std::string ClosureChance(const v1::PredictHoursResponse& week) {
  if (!week.has_closed_for_good_probability() || !ClosureWarning(week).empty()) return "";
  return absl::StrCat("The chance that it has closed for good is ",
                      Chance(week.closed_for_good_probability()), ".\n");
}

std::string Basis(const v1::PredictHoursResponse& week) {
  if (week.basis() == v1::PredictHoursResponse::SIMILAR_RESTAURANTS)
    return "Inferred from similar restaurants, as there is no review text.\n";
  return absl::StrCat("Inferred from ", Count(week.review_count(), "review"),
                      Doubt(week).empty() ? "" : " (" + Doubt(week) + ")", ".\n");
}

std::string Trust(const v1::PredictHoursResponse& week) {
  if (!week.unfamiliar().empty()) {
    return absl::StrCat("The model is unfamiliar with this ", Unfamiliar(week),
                        ", so do not rely on its chances.\n");
  }
  if (!week.has_expected_error()) return "The model claims no confidence.\n";
  int inferred = 0;
  double right = 0;
  for (const v1::DayEstimate& day : week.days()) {
    if (week.abstained() || day.withheld() || day.known()) continue;
    ++inferred;
    right += day.right_probability();
  }
  const std::string hours = Percent(week.expected_error()) + " of the week's hours to be wrong.\n";
  if (inferred == 0) return "Expect about " + hours;
  return absl::StrFormat("Expect %.1f of %s to be right, and %s", right,
                         Count(inferred, "inferred day"), hours);
}

std::string WhyWithheld(const v1::PredictHoursResponse& week) {
  if (week.abstained() && HasLikelyClosed(week)) return "The week is withheld.\n";
  if (week.abstained()) {
    return "The week is withheld: it falls short of --min-confidence, every day falls short\n"
           "of --min-day-probability, or no hour is sure enough to call open.\n";
  }
  if (std::ranges::none_of(week.days(), &v1::DayEstimate::withheld)) return "";
  return "A withheld day falls short of --min-day-probability. It may well be open.\n";
}

std::string Evidence(const v1::PredictHoursResponse& week, int indent) {
  const auto render = [&](const char* heading, Quotes quotes) {
    // Only a stored review's id is of use, to remove it or to take it down.
    if (week.provenance().dataset().empty()) {
      for (v1::Quote& quote : quotes) quote.clear_review_id();
    }
    return RenderQuotes(heading, quotes, indent);
  };
  return render("For these hours:", week.evidence()) +
         render("Against these hours:", week.evidence_against());
}

}  // namespace

std::string Render(const v1::PredictHoursResponse& week) {
  const std::string title = Title(week);
  const std::string top = absl::StrCat(title, title.empty() ? "" : "\n", ClosureWarning(week));
  const std::string evidence = Evidence(week, 0);
  return absl::StrCat(top, top.empty() ? "" : "\n", RenderDays(week), WhyWithheld(week), "\n",
                      Grid(week), "\n", evidence, evidence.empty() ? "" : "\n", Trust(week),
                      ClosureChance(week), Basis(week), "From ", Describe(week.provenance()),
                      ".\n");
}

std::string RenderLine(const v1::PredictHoursResponse& week) {
  return absl::StrFormat("%s  %s  %4s error  %s\n%s", Pad(week.business_id(), kIdWidth),
                         Pad(Truncate(week.name(), kNameWidth), kNameWidth),
                         week.has_expected_error() ? Percent(week.expected_error()) : "?",
                         WithCaveats("inferred: " + WeekHours(week), week), Evidence(week, 4));
}

std::string Title(const v1::PredictHoursResponse& week) {
  if (week.name().empty() || week.business_id().empty()) {
    return Printable(week.name() + week.business_id());
  }
  return Printable(absl::StrCat(week.name(), " (", week.business_id(), ")"));
}

bool HasLikelyClosed(const v1::PredictHoursResponse& week) {
  return !week.closed_for_good() && week.closed_for_good_probability() >= 0.5F;
}

std::string Caveats(const v1::PredictHoursResponse& week) {
  return JoinPresent(
      {week.closed_for_good() ? "marked as closed for good" : "",
       week.never_open() ? "listed as never open" : "",
       HasLikelyClosed(week)
           ? "likely closed for good: " + Chance(week.closed_for_good_probability())
           : "",
       week.abstained() && !HasLikelyClosed(week) ? "too little confidence" : "",
       week.unfamiliar().empty() ? "" : "unfamiliar " + Unfamiliar(week), Doubt(week)},
      "; ");
}

std::string WithCaveats(const std::string& hours, const v1::PredictHoursResponse& week) {
  const std::string caveats = Caveats(week);
  return absl::StrCat(week.abstained() ? "withheld" : hours,
                      caveats.empty() ? "" : "  (" + caveats + ")");
}

std::vector<std::string> Quoted(const Quotes& quotes) {
  std::vector<std::string> texts;
  for (const v1::Quote& quote : quotes) {
    texts.push_back(absl::StrCat("\"", Printable(quote.sentence()), "\""));
    if (!quote.has_date()) continue;
    texts.back() += absl::FormatTime(" (%Y-%m-%d)", absl::FromUnixSeconds(quote.date().seconds()),
                                     absl::UTCTimeZone());
  }
  return texts;
}

std::string RenderQuotes(const char* heading, const Quotes& quotes, int indent) {
  if (quotes.empty()) return "";
  const std::string margin = Repeat(" ", indent);
  std::string lines = absl::StrCat(margin, heading, "\n");
  for (int i = 0; const std::string& quote : Quoted(quotes)) {
    const std::string id = Printable(quotes[i++].review_id());
    absl::StrAppend(&lines, margin, "  ", quote, id.empty() ? "" : " [" + id + "]", "\n");
  }
  return lines;
}

}  // namespace maitre::cli
