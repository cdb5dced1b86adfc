#include "engine/ingest/field_names.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "engine/ingest/bad_input.h"

namespace maitre {
namespace {

using enum Field;
using Naming = std::pair<absl::string_view, Field>;

// The usual name of each field comes before its other names.
constexpr Naming kNames[] = {
    {"business_id", kBusinessId},
    {"review_id", kReviewId},
    {"user_id", kUserId},
    {"text", kText},
    {"stars", kStars},
    {"liked", kLiked},
    {"date", kDate},
    {"name", kName},
    {"address", kAddress},
    {"full_address", kFullAddress},
    {"city", kCity},
    {"state", kState},
    {"postal_code", kPostalCode},
    {"phone", kPhone},
    {"latitude", kLatitude},
    {"longitude", kLongitude},
    {"time_zone", kTimeZone},
    {"categories", kCategories},
    {"is_open", kIsOpen},
    {"open", kIsOpen},
    {"closed_for_good", kClosedForGood},
    {"is_restaurant", kIsRestaurant},
    {"hours", kHours},
    {"opening_hours", kHours},
    {"unknown_days", kUnknownDays},
    {"monday", kMonday},
    {"tuesday", kTuesday},
    {"wednesday", kWednesday},
    {"thursday", kThursday},
    {"friday", kFriday},
    {"saturday", kSaturday},
    {"sunday", kSunday},
    {"day", kDay},
    {"opens", kOpens},
    {"closes", kCloses},
    {"source", kSource},
    {"inferred", kInferred},
    {"review_count", kReviewCount},
    {"verdict", kVerdict},
    {"yelping_since", kUserMark},
    {"average_stars", kUserMark},
    {"likes", kTipMark},
    {"compliment_count", kTipMark},
    {"checkin_info", kCheckInMark},
    {"checkins", kCheckInMark},
    {"time", kCheckInMark},
    {"photo_id", kPhotoMark},
    {"BusinessAcceptsCreditCards", kAttributesMark},
};

std::string ReadableFields() {
  std::vector<absl::string_view> names;
  for (int i = 0; IsRead(static_cast<Field>(i)); ++i) {
    names.push_back(NameOf(static_cast<Field>(i)));
  }
  return absl::StrJoin(names, ", ");
}

}  // namespace

absl::string_view NameOf(Field field) {
  return std::ranges::find(kNames, field, &Naming::second)->first;
}

FieldNames::FieldNames() {
  for (const auto& [name, field] : kNames) {
    entries_[Fold(name)].match.field = field;
    // As pandas flattens Yelp's hours.
    if (field >= kMonday && field <= kSunday) {
      entries_[Fold(absl::StrCat("hours.", name))].match.field = field;
    }
  }
}

absl::Status FieldNames::Choose(absl::string_view field, absl::string_view name) {
  const Field chosen = FieldNames().Find(field).field;
  if (!IsRead(chosen)) {
    return BadInput("--column takes FIELD=COLUMN, and ", Quoted(field),
                    " is not one of the fields: ", ReadableFields());
  }
  Match& match = entries_[Fold(name)].match;
  if (match.chosen || folded_.empty()) {
    return BadInput("--column needs a column of its own for ", NameOf(chosen));
  }
  match = {.field = chosen, .chosen = true};
  chosen_.emplace_back(folded_, name);
  return absl::OkStatus();
}

FieldNames::Match FieldNames::Find(absl::string_view name) {
  const auto entry = entries_.find(Fold(name));
  if (entry == entries_.end()) return {};
  entry->second.found = true;
  return entry->second.match;
}

absl::Status FieldNames::CheckAllFound() const {
  for (const auto& [folded, name] : chosen_) {
    if (!entries_.at(folded).found) {
      return BadInput("no file has the column ", Quoted(name), " that --column names");
    }
  }
  return absl::OkStatus();
}

const std::string& FieldNames::Fold(absl::string_view name) {
  folded_.clear();
  for (const char each : name) {
    if (each != '_' && each != '-' && each != '.' && !absl::ascii_isspace(each)) {
      folded_ += absl::ascii_tolower(each);
    }
  }
  return folded_;
}

}  // namespace maitre
