#include "engine/ingest/rows/business_row.h"

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "api/days.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/formats/list_cells.h"
#include "engine/ingest/values/categories.h"
#include "engine/ingest/values/listed_hours.h"

namespace maitre {
namespace {

using enum Field;
using v1::Business;

// The words with digits that end a town's line ("Urbana, IL 61801", "Laval, QC H7T 1C8") or begin
// it ("76133 Karlsruhe").
std::string PostalCodeIn(absl::string_view town_line) {
  const std::vector<absl::string_view> words = absl::StrSplit(town_line, ' ', absl::SkipEmpty());
  const auto is_code = [](absl::string_view word) {
    return std::any_of(word.begin(), word.end(), absl::ascii_isdigit);
  };
  const auto suffix = std::find_if_not(words.rbegin(), words.rend(), is_code).base();
  if (suffix != words.end()) return absl::StrJoin(suffix, words.end(), " ");
  return absl::StrJoin(words.begin(), std::ranges::find_if_not(words, is_code), " ");
}

// Fills in the address and postal code, where they are missing, from Yelp's older `full_address`:
// lines for the street, then one for the town.
void ApplyFullAddress(absl::string_view full_address, v1::Business& business) {
  std::vector<absl::string_view> lines =
      absl::StrSplit(full_address, absl::ByAnyChar("\r\n"), absl::SkipWhitespace());
  if (lines.empty()) return;
  if (lines.size() > 1 ||
      (!business.city().empty() && absl::StartsWith(lines.back(), business.city()))) {
    if (business.postal_code().empty()) business.set_postal_code(PostalCodeIn(lines.back()));
    lines.pop_back();
  }
  if (business.address().empty()) business.set_address(absl::StrJoin(lines, ", "));
}

absl::Status ReadPlace(const Row& row, BusinessPart& part) {
  Business& business = part.business;
  for (const auto& [field, number, target] :
       {std::tuple{kName, Business::kNameFieldNumber, business.mutable_name()},
        {kAddress, Business::kAddressFieldNumber, business.mutable_address()},
        {kCity, Business::kCityFieldNumber, business.mutable_city()},
        {kState, Business::kStateFieldNumber, business.mutable_state()},
        {kPostalCode, Business::kPostalCodeFieldNumber, business.mutable_postal_code()},
        {kPhone, Business::kPhoneFieldNumber, business.mutable_phone()},
        {kTimeZone, Business::kTimeZoneFieldNumber, business.mutable_time_zone()}}) {
    ASSIGN_OR_RETURN(const absl::string_view text, row.Text(field));
    *target = std::string(text);
    part.given[number] = row.Has(field);
  }
  if (row.Has(kFullAddress)) {
    ASSIGN_OR_RETURN(const absl::string_view full_address, row.Text(kFullAddress));
    ApplyFullAddress(full_address, business);
    part.given.set(Business::kAddressFieldNumber);
    if (!business.postal_code().empty()) part.given.set(Business::kPostalCodeFieldNumber);
  }

  ASSIGN_OR_RETURN(const std::optional<double> latitude, row.Number(kLatitude));
  if (latitude) business.set_latitude(*latitude);
  part.given[Business::kLatitudeFieldNumber] = row.Has(kLatitude);
  ASSIGN_OR_RETURN(const std::optional<double> longitude, row.Number(kLongitude));
  if (longitude) business.set_longitude(*longitude);
  part.given[Business::kLongitudeFieldNumber] = row.Has(kLongitude);
  return absl::OkStatus();
}

absl::Status ReadKind(const Row& row, JsonParser& json, BusinessPart& part) {
  Business& business = part.business;
  ASSIGN_OR_RETURN(const std::optional<bool> is_open, row.Flag(kIsOpen));
  ASSIGN_OR_RETURN(const std::optional<bool> closed, row.Flag(kClosedForGood));
  business.set_closed_for_good(is_open == false || closed == true);
  part.given[Business::kClosedForGoodFieldNumber] = row.HasAny({kIsOpen, kClosedForGood});

  ASSIGN_OR_RETURN(const std::optional<bool> is_restaurant, row.Flag(kIsRestaurant));
  if (is_restaurant) business.set_is_restaurant(*is_restaurant);
  part.given[Business::kIsRestaurantFieldNumber] = row.Has(kIsRestaurant);

  ASSIGN_OR_RETURN(const Cell cell, UnpackList(row, kCategories, json));
  const std::vector<std::string> names = cell.items ? *cell.items : SplitCategories(cell.text);
  business.mutable_categories()->Assign(names.begin(), names.end());
  part.given[Business::kCategoriesFieldNumber] = row.Has(kCategories);
  return absl::OkStatus();
}

bool IsShift(const Row& row) { return row.Has(kDay) && row.HasAny({kOpens, kCloses}); }

absl::Status ReadShift(const Row& row, Business& business) {
  ASSIGN_OR_RETURN(const absl::string_view day, row.Word(kDay));
  ASSIGN_OR_RETURN(const absl::string_view opens, row.Word(kOpens));
  ASSIGN_OR_RETURN(const absl::string_view closes, row.Word(kCloses));
  if (opens.empty() && closes.empty()) return absl::OkStatus();
  if (!ParseDay(day)) {
    return BadInput("day must be a name, such as Monday, and not ", Quoted(day),
                    "; sources differ on which day a number means");
  }
  return AddListedHours({absl::StrCat(day, " ", opens, "-", closes)}, business).status();
}

absl::Status ReadWeek(const Row& row, JsonParser& json, Business& business) {
  ASSIGN_OR_RETURN(Cell week, UnpackList(row, kHours, json));
  if (!week.text.empty()) return SetWrittenWeek(week.text, business).status();
  if (!week.items) {
    week.items.emplace();
    for (const Field day : kDayColumns) {
      ASSIGN_OR_RETURN(const absl::string_view times, row.Word(day));
      if (!times.empty()) week.items->push_back(absl::StrCat(NameOf(day), " ", times));
    }
  }
  RETURN_IF_ERROR(AddListedHours(*week.items, business).status());

  // Only Maitre's own export has a column of unknown days, and its Mondays need no correction.
  if (!row.Has(kUnknownDays)) {
    MarkMondayArtefact(business);
    return absl::OkStatus();
  }
  if (v1::Verdict verdict = {}; v1::Verdict_Parse(row[kVerdict].text, &verdict)) {
    business.set_verdict(verdict);
  }
  ASSIGN_OR_RETURN(const Cell unknown, UnpackList(row, kUnknownDays, json));
  for (const std::string& name : unknown.items.value_or(SplitCategories(unknown.text))) {
    business.add_unknown_days(ParseDay(name).value_or(v1::DAY_UNSPECIFIED));
  }
  return absl::OkStatus();
}

}  // namespace

bool HasHours(const Row& row) { return row.Has(kHours) || row.HasAny(kDayColumns) || IsShift(row); }

bool HasInferredHours(const Row& row) {
  const auto says_so = [&](Field field) {
    return absl::EqualsIgnoreCase(row.Word(field).value_or(""), "inferred");
  };
  return says_so(kSource) || says_so(kInferred) || row.Flag(kInferred).value_or(false) == true;
}

absl::StatusOr<BusinessPart> ReadBusinessRow(const Row& row, JsonParser& json) {
  BusinessPart part{.given = {}};
  ASSIGN_OR_RETURN(const absl::string_view id, row.Word(kBusinessId));
  part.business.set_business_id(std::string(id));
  part.given.set(Business::kBusinessIdFieldNumber);
  RETURN_IF_ERROR(ReadPlace(row, part));
  RETURN_IF_ERROR(ReadKind(row, json, part));
  if (HasHours(row) && !HasInferredHours(row)) {
    part.by_shift = IsShift(row);
    part.given.set(Business::kHoursFieldNumber)
        .set(Business::kUnknownDaysFieldNumber)
        .set(Business::kVerdictFieldNumber);
    RETURN_IF_ERROR(part.by_shift ? ReadShift(row, part.business)
                                  : ReadWeek(row, json, part.business));
  }
  return part;
}

}  // namespace maitre
