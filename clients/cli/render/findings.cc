#include "clients/cli/render/findings.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "clients/cli/render/days.h"
#include "clients/cli/render/text.h"
#include "clients/cli/render/weeks.h"

namespace maitre::cli {
namespace {

constexpr int kIndent = 4;

// An indented line, or nothing if there is no value.
std::string Fact(const char* label, const std::string& value) {
  return value.empty() ? "" : absl::StrFormat("    %-11s%s\n", label, value);
}

// Those of `quotes` that are not already shown as evidence about the listing.
Quotes NotOnListing(const Quotes& quotes, const v1::AuditFinding& finding) {
  Quotes rest;
  for (const v1::Quote& quote : quotes) {
    const auto is_in = [&](const Quotes& shown) {
      return std::ranges::count(shown, quote.sentence(), &v1::Quote::sentence) > 0;
    };
    if (!is_in(finding.evidence_for_listing()) && !is_in(finding.evidence_against_listing()))
      *rest.Add() = quote;
  }
  return rest;
}

std::string Evidence(const v1::AuditFinding& finding) {
  const v1::PredictHoursResponse& week = finding.suggested();
  return absl::StrCat(
      RenderQuotes("Against the listing:", finding.evidence_against_listing(), kIndent),
      RenderQuotes("For the listing:", finding.evidence_for_listing(), kIndent),
      RenderQuotes("For the inferred hours:", NotOnListing(week.evidence(), finding), kIndent),
      RenderQuotes("Against the inferred hours:", NotOnListing(week.evidence_against(), finding),
                   kIndent));
}

}  // namespace

std::string Render(const v1::AuditFinding& finding, int rank) {
  const v1::PredictHoursResponse& week = finding.suggested();
  const std::string& listed = finding.listed_opening_hours();
  const std::string contact =
      JoinPresent({Address(finding.business()), finding.business().phone()}, "; ");
  const bool closure_unsaid = week.has_closed_for_good_probability() && !HasLikelyClosed(week);
  return absl::StrCat(
      rank, ". ", Title(week),
      listed.empty() ? "" : absl::StrFormat(", suspicion %.2f", finding.suspicion()), "\n",
      contact.empty() ? "" : "    " + contact + "\n", Fact("listed:", listed),
      Fact("inferred:", WithCaveats(week.opening_hours(), week)),
      Fact("right:", RightChances(week)),
      Fact("closure:", closure_unsaid ? Chance(week.closed_for_good_probability()) +
                                            " chance that it has closed for good"
                                      : ""),
      Evidence(finding), "\n");
}

std::string Address(const v1::Business& business) {
  return JoinPresent({business.address(), business.city(),
                      JoinPresent({business.state(), business.postal_code()}, " ")},
                     ", ");
}

}  // namespace maitre::cli
