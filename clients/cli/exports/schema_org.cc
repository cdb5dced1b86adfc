#include "clients/cli/exports/schema_org.h"

#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "api/json_string.h"
#include "clients/cli/exports/hours_formats.h"
#include "clients/cli/render/days.h"
#include "clients/cli/render/weeks.h"

namespace maitre::cli {
namespace {

constexpr char kMidnight[] = "00:00";
constexpr char kEndOfDay[] = "23:59";

using Shifts = std::vector<std::pair<std::string, std::string>>;

// In schema.org equal times mean closed, so a shift of 24 hours is cut at midnight.
std::array<Shifts, kDays> SchemaOrgShifts(const v1::PredictHoursResponse& week) {
  std::array<Shifts, kDays> days;
  for (const v1::Interval& interval : week.intervals()) {
    const int day = interval.day() - v1::MONDAY;
    const bool whole_day = interval.opens() == interval.closes();
    days.at(day).emplace_back(interval.opens(), whole_day ? kEndOfDay : interval.closes());
    if (whole_day && interval.closes() != kMidnight) {
      days[(day + 1) % kDays].emplace_back(kMidnight, interval.closes());
    }
  }
  for (Shifts& shifts : days) {
    if (shifts.empty()) shifts.emplace_back(kMidnight, kMidnight);
  }
  return days;
}

// The JSON is written by hand, because a protobuf Struct does not keep its fields in order. These
// functions give JSON, or nothing where there is nothing to say.

// JSON-LD goes into a page's <script>, which "</script>" or "<!--" in a name would break out of.
std::string Text(const std::string& text) {
  return text.empty() ? "" : absl::StrReplaceAll(JsonString(text), {{"<", "\\u003c"}});
}

std::string Number(double number) {
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), number).ptr};
}

std::string List(std::vector<std::string> items) {
  std::erase(items, "");
  return items.empty() ? "" : absl::StrCat("[", absl::StrJoin(items, ","), "]");
}

using Properties = std::initializer_list<std::pair<const char*, std::string>>;

std::string Thing(const char* type, Properties properties) {
  std::string members;
  for (const auto& [name, json] : properties) {
    if (!json.empty()) absl::StrAppend(&members, ",\"", name, "\":", json);
  }
  return members.empty() ? "" : absl::StrCat(R"({"@type":")", type, "\"", members, "}");
}

std::string DayOfWeek(int day) {
  const std::string& name = v1::Day_Name(v1::MONDAY + day);
  return Text(absl::StrCat("https://schema.org/", name.substr(0, 1),
                           absl::AsciiStrToLower(name.substr(1))));
}

std::string Address(const v1::PredictHoursResponse::Place& place) {
  return Thing("PostalAddress", {{"streetAddress", Text(place.address())},
                                 {"addressLocality", Text(place.city())},
                                 {"addressRegion", Text(place.state())},
                                 {"postalCode", Text(place.postal_code())},
                                 {"addressCountry", Text(place.country())}});
}

std::string Coordinates(const v1::PredictHoursResponse::Place& place) {
  if (!place.has_latitude() || !place.has_longitude()) return "";
  return Thing("GeoCoordinates",
               {{"latitude", Number(place.latitude())}, {"longitude", Number(place.longitude())}});
}

std::string Specifications(const v1::PredictHoursResponse& week) {
  if (!IsFitToPrint(week)) return "";
  const std::array<Shifts, kDays> days = SchemaOrgShifts(week);
  std::vector<std::string> entries;
  for (int day = 0; day < kDays; ++day) {
    if (IsWithheld(week, day)) continue;
    for (const auto& [opens, closes] : days[day]) {
      entries.push_back(Thing("OpeningHoursSpecification", {{"dayOfWeek", DayOfWeek(day)},
                                                            {"opens", Text(opens)},
                                                            {"closes", Text(closes)},
                                                            {"description", Text("inferred")}}));
    }
  }
  return List(std::move(entries));
}

std::string AdditionalProperties(const v1::PredictHoursResponse& week) {
  std::vector<std::string> withheld;
  for (int day = 0; day < kDays; ++day) {
    if (IsFitToPrint(week) && IsWithheld(week, day)) withheld.push_back(DayOfWeek(day));
  }
  const auto property = [](const char* name, const std::string& json) {
    return json.empty() ? "" : Thing("PropertyValue", {{"name", Text(name)}, {"value", json}});
  };
  const auto mark = [&](const char* name, bool holds) {
    return property(name, holds ? "true" : "");
  };
  return List({mark("inferred", true), mark("closedForGood", week.closed_for_good()),
               mark("likelyClosedForGood", HasLikelyClosed(week)),
               mark("neverOpen", week.never_open()), property("withheldDays", List(withheld))});
}

}  // namespace

std::string SchemaOrgLine(const v1::PredictHoursResponse& week) {
  const v1::PredictHoursResponse::Place& place = week.place();
  std::string line = Thing("Restaurant", {{"identifier", Text(week.business_id())},
                                          {"name", Text(week.name())},
                                          {"address", Address(place)},
                                          {"geo", Coordinates(place)},
                                          {"telephone", Text(place.phone())},
                                          {"priceRange", Text(place.price())},
                                          {"additionalProperty", AdditionalProperties(week)},
                                          {"openingHoursSpecification", Specifications(week)}});
  return line.insert(1, R"("@context":"https://schema.org",)") + "\n";
}

}  // namespace maitre::cli
