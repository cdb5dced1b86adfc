#include "engine/records/verdict.h"

#include "base/status.h"
#include "engine/records/hours_text/read_hours.h"
#include "engine/records/osm_hours.h"

namespace maitre {
namespace {

absl::Status Confirm(const std::string& text, const v1::Business& business) {
  if (business.hours().empty() && !business.never_open()) {
    return absl::InvalidArgumentError("it lists no hours to confirm; give them as corrected");
  }
  if (text.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const WrittenHours seen, ReadTypedWeek(text));
  const std::string listed = FormatOsmHours(business.hours(), business.unknown_days());
  if (FormatOsmHours(seen.intervals, seen.unknown_days) == listed) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("it now lists other hours than those confirmed (", listed,
                   "); give the right ones as corrected, or leave the verdict out"));
}

absl::Status Correct(const std::string& text, v1::Business& business) {
  ASSIGN_OR_RETURN(WrittenHours hours, ReadTypedWeek(text));
  if (hours.intervals.empty()) {
    return absl::InvalidArgumentError(
        "these hours never open; give the whole week, or the verdict closed for good");
  }
  SetHours(std::move(hours), text, business);
  return absl::OkStatus();
}

}  // namespace

absl::Status ApplyVerdict(const v1::HoursCheck& check, v1::Business& business) {
  switch (check.verdict()) {
    case v1::CONFIRMED:
      RETURN_IF_ERROR(Confirm(check.opening_hours(), business));
      break;
    case v1::CORRECTED:
    case v1::ACCEPTED:
      RETURN_IF_ERROR(Correct(check.opening_hours(), business));
      break;
    case v1::CLOSED_FOR_GOOD:
      break;
    default:
      return absl::InvalidArgumentError(
          "verdict must be CONFIRMED, CORRECTED, ACCEPTED or CLOSED_FOR_GOOD");
  }
  business.set_verdict(check.verdict());
  business.set_closed_for_good(check.verdict() == v1::CLOSED_FOR_GOOD);
  return absl::OkStatus();
}

}  // namespace maitre
