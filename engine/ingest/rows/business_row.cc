#include "engine/ingest/rows/business_row.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/formats/list_cells.h"
#include "engine/ingest/import_limits.h"
#include "engine/ingest/rows/attributes.h"
#include "engine/ingest/rows/hours_row.h"
#include "engine/ingest/values/categories.h"
#include "engine/ingest/values/geometry.h"
#include "engine/records/business.h"
#include "engine/records/checks.h"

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

absl::Status ReadText(const Row& row, Field field, int number, std::string& target,
                      BusinessPart& part) {
  if (!row.Has(field)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const absl::string_view text, row.Text(field));
  const std::string trimmed(absl::StripAsciiWhitespace(text));
  if (field == kTimeZone) RETURN_IF_ERROR(CheckTimeZone(trimmed));
  target = trimmed;
  part.given.set(number);
  return absl::OkStatus();
}

absl::Status ReadFullAddress(const Row& row, BusinessPart& part) {
  if (!row.Has(kFullAddress)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const absl::string_view full_address, row.Text(kFullAddress));
  ApplyFullAddress(full_address, part.business);
  part.given.set(Business::kAddressFieldNumber);
  if (!part.business.postal_code().empty()) part.given.set(Business::kPostalCodeFieldNumber);
  return absl::OkStatus();
}

absl::Status ReadCoordinates(const Row& row, BusinessPart& part, std::vector<std::string>& unread) {
  ASSIGN_OR_RETURN(std::optional<double> latitude, row.Number(kLatitude));
  ASSIGN_OR_RETURN(std::optional<double> longitude, row.Number(kLongitude));
  if (!latitude && !longitude && !row[kGeometry].empty()) {
    Bounds bounds;
    bounds.Add(row.Unpacked(row[kGeometry]));
    if (const std::optional<Point> centre = bounds.Centre()) {
      latitude = centre->latitude;
      longitude = centre->longitude;
    } else {
      unread.push_back(row[kGeometry].name);
    }
  }
  RETURN_IF_ERROR(CheckCoordinates(latitude.value_or(0), longitude.value_or(0)));
  if (latitude) part.business.set_latitude(*latitude);
  if (longitude) part.business.set_longitude(*longitude);
  part.given[Business::kLatitudeFieldNumber] = latitude || row.Has(kLatitude);
  part.given[Business::kLongitudeFieldNumber] = longitude || row.Has(kLongitude);
  return absl::OkStatus();
}

// Whether a status says that a business has shut down, if it says either. A scraper's "Closed" is
// about the moment of its visit, but a team's own is not.
std::optional<bool> IsShutDown(absl::string_view status, bool usual) {
  const std::string word = FoldName(status);
  if (absl::StrContains(word, "permanent") && absl::StrContains(word, "closed")) return true;
  if (!usual) return false;
  if (word == "closed" || word == "closeddown" || word == "closedforgood") return true;
  if (word == "open" || word == "operational" || word == "active") return false;
  return std::nullopt;
}

absl::Status ReadClosure(const Row& row, BusinessPart& part) {
  // In a table of days and times alone, is_open is about the row's days.
  const bool has_is_open = row.Has(kIsOpen) && (!row.fields().HasShift() || row.Has(kName));
  ASSIGN_OR_RETURN(const std::optional<bool> is_open, row.Flag(kIsOpen));
  ASSIGN_OR_RETURN(const std::optional<bool> closed, row.Flag(kClosedForGood));
  const std::optional<bool> shut_down =
      row.Has(kStatus) ? IsShutDown(row[kStatus].text, row.mapping().layout->is_usual())
                       : std::nullopt;
  part.business.set_closed_for_good((has_is_open && is_open == false) || closed == true ||
                                    shut_down == true);
  part.given[Business::kClosedForGoodFieldNumber] =
      has_is_open || row.Has(kClosedForGood) || shut_down;
  return absl::OkStatus();
}

// A text may hold several names, but an item of a list is one.
absl::Status AddCategories(const Row& row, const Node& packed, bool is_item,
                           std::vector<std::string>& names) {
  const Node& value = row.Unpacked(packed);
  if (value.is_object() && !value.parts.empty()) {
    const Node* name = MemberOf(value, "title");
    if (name == nullptr) name = MemberOf(value, "name");
    if (name != nullptr) return AddCategories(row, *name, /*is_item=*/true, names);
    return BadInput("categories must be names, not objects; name the part that holds one, as in ",
                    "--column categories=categories.label");
  }
  // The values of several paths are in one list, and keep their keys.
  for (const Node& item : value.parts) {
    const bool of_path = !item.name.empty() && !absl::ascii_isdigit(item.name.front());
    RETURN_IF_ERROR(AddCategories(row, item, !of_path, names));
  }
  if (IsNullMarker(absl::StripAsciiWhitespace(value.text))) return absl::OkStatus();
  for (std::string& name : is_item ? std::vector{value.text} : SplitCategories(value.text)) {
    names.push_back(std::move(name));
  }
  return absl::OkStatus();
}

absl::Status ReadCategories(const Row& row, BusinessPart& part) {
  if (!row.Has(kCategories)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Node* categories, row.Parts(kCategories));
  std::vector<std::string> names;
  RETURN_IF_ERROR(AddCategories(row, *categories, /*is_item=*/false, names));
  Business& business = part.business;
  business.mutable_categories()->Assign(names.begin(), names.end());
  part.given.set(Business::kCategoriesFieldNumber);
  part.by_category = categories->is_text() && names.size() == 1;
  if (row.mapping().layout->is_usual()) return absl::OkStatus();
  RemoveRepeatedCategories(business);
  if (row.layout().all_kinds_of_business() && !names.empty()) {
    business.set_is_restaurant(HasEatingCategory(business));
    part.given.set(Business::kIsRestaurantFieldNumber);
  }
  return absl::OkStatus();
}

absl::Status ReadIsRestaurant(const Row& row, BusinessPart& part) {
  if (!row.Has(kIsRestaurant)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::optional<bool> is_restaurant, row.Flag(kIsRestaurant));
  if (is_restaurant) part.business.set_is_restaurant(*is_restaurant);
  part.given.set(Business::kIsRestaurantFieldNumber);
  return absl::OkStatus();
}

void ReadAttributes(const Row& row, absl::Span<const Node* const> record, BusinessPart& part,
                    std::vector<std::string>& unread) {
  AttributeReader attributes(row, part.attributes, unread);
  for (const Field field : {kPrice, kCountry}) {
    if (row.Has(field)) attributes.AddPlain(NameOf(field), row[field]);
  }
  if (row.Has(kStatus)) {
    const bool lasts = row.mapping().layout->is_usual() ||
                       absl::StrContains(FoldName(row[kStatus].text), "temporar");
    attributes.AddPlain(NameOf(kStatus), lasts ? row[kStatus] : Node());
  }
  attributes.AddMembers(row[kAttributes]);
  // What stands beside a model's hours is about them, as their chance of being right is.
  const bool inferred = HasInferredHours(row);
  if (row.Has(kSource) && !inferred) attributes.AddPlain(NameOf(kSource), row[kSource]);
  for (const Mapping::Spare& spare : row.mapping().spares) {
    if (!spare.is_attribute || row.Reads(spare.column)) continue;
    if (inferred) {
      unread.push_back(spare.name);
    } else {
      attributes.AddPlain(spare.name, *record[spare.column]);
    }
  }
  part.given[Business::kAttributesFieldNumber] = !part.attributes.bytes().empty();
}

// `maitre hours --format schema.org` describes each entry of its hours as "inferred".
bool HasInferredEntries(const Row& row) {
  const Node& cell = row[kHours];
  const Node& hours = absl::StrContains(cell.text, "inferred") ? row.Unpacked(cell) : cell;
  if (!hours.is_list() || hours.parts.empty() || !hours.parts.front().is_object()) return false;
  const Node* description = MemberOf(hours.parts.front(), "description");
  return description != nullptr && description->text == "inferred";
}

}  // namespace

bool HasInferredHours(const Row& row) {
  const auto says_so = [&](Field field) {
    return absl::EqualsIgnoreCase(row.Word(field).value_or(""), "inferred");
  };
  return says_so(kSource) || says_so(kInferred) || row.Flag(kInferred).value_or(false) == true ||
         HasInferredEntries(row);
}

absl::StatusOr<BusinessPart> ReadBusinessRow(const Row& row, absl::Span<const Node* const> record,
                                             ExcuseField excuse, std::vector<std::string>& unread) {
  BusinessPart part{.given = {}};
  Business& business = part.business;
  ASSIGN_OR_RETURN(const absl::string_view id, row.Word(kBusinessId));
  business.set_business_id(std::string(id));
  part.given.set(Business::kBusinessIdFieldNumber);
  for (const auto& [field, number, target] :
       {std::tuple{kName, Business::kNameFieldNumber, business.mutable_name()},
        {kAddress, Business::kAddressFieldNumber, business.mutable_address()},
        {kCity, Business::kCityFieldNumber, business.mutable_city()},
        {kState, Business::kStateFieldNumber, business.mutable_state()},
        {kPostalCode, Business::kPostalCodeFieldNumber, business.mutable_postal_code()},
        {kPhone, Business::kPhoneFieldNumber, business.mutable_phone()},
        {kTimeZone, Business::kTimeZoneFieldNumber, business.mutable_time_zone()}}) {
    RETURN_IF_ERROR(excuse(ReadText(row, field, number, *target, part)));
  }
  RETURN_IF_ERROR(excuse(ReadFullAddress(row, part)));
  RETURN_IF_ERROR(excuse(ReadCoordinates(row, part, unread)));
  RETURN_IF_ERROR(excuse(ReadClosure(row, part)));
  RETURN_IF_ERROR(excuse(ReadCategories(row, part)));
  RETURN_IF_ERROR(excuse(ReadIsRestaurant(row, part)));
  ReadAttributes(row, record, part, unread);
  if (!row.fields().HasHours() || HasInferredHours(row)) return part;
  const absl::Status read = ReadHours(row, part);
  // Anybody can type hours on a map, and the user cannot correct them. Keeping the text loses
  // nothing.
  const absl::string_view text = row[kHours].text;
  if (!read.ok() && !row.mapping().layout->is_usual() && !row.fields().HasShift() &&
      !text.empty() && !LooksPacked(text) && text.size() <= kMaxAttributeValueBytes) {
    business.set_hours_text(std::string(text));
    part.given |= kHoursFields;
    part.hours.fault = read;
    return part;
  }
  RETURN_IF_ERROR(excuse(read));
  return part;
}

}  // namespace maitre
