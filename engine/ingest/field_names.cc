#include "engine/ingest/field_names.h"

#include <algorithm>
#include <bitset>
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
    {"open_time", kOpens},
    {"closes", kCloses},
    {"close", kCloses},
    {"close_time", kCloses},
    {"source", kSource},
    {"inferred", kInferred},
    {"review_count", kReviewCount},
    {"verdict", kVerdict},
    {"yelping_since", kUserMark},
    {"average_stars", kUserMark},
    {"likes", kLikesMark},
    {"compliment_count", kTipMark},
    {"checkin_info", kCheckInMark},
    {"checkins", kCheckInMark},
    {"time", kCheckInMark},
    {"photo_id", kPhotoMark},
    {"BusinessAcceptsCreditCards", kAttributesMark},
    {"review_text", kTextLookalike},
    {"review", kTextLookalike},
    {"review_body", kTextLookalike},
    {"review_content", kTextLookalike},
    {"review_comment", kTextLookalike},
    {"body", kTextLookalike},
    {"comment", kTextLookalike},
    {"comments", kTextLookalike},
    {"content", kTextLookalike},
    {"feedback", kTextLookalike},
    {"rating", kStarsLookalike},
    {"review_rating", kStarsLookalike},
    {"star_rating", kStarsLookalike},
    {"user_rating", kStarsLookalike},
    {"overall_rating", kStarsLookalike},
    {"review_stars", kStarsLookalike},
    {"star", kStarsLookalike},
    {"score", kStarsLookalike},
    {"review_score", kStarsLookalike},
    {"place_id", kBusinessIdLookalike},
    {"restaurant_id", kBusinessIdLookalike},
    {"venue_id", kBusinessIdLookalike},
    {"type", kBookkeeping},
    {"", kBookkeeping},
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
    entries_[Fold(name)].usual = field;
    // As pandas flattens Yelp's hours.
    if (field >= kMonday && field <= kSunday) {
      entries_[Fold(absl::StrCat("hours.", name))].usual = field;
    }
  }
}

absl::Status FieldNames::Choose(absl::string_view field, absl::string_view name) {
  const Field chosen = FieldNames().Find(field);
  if (!IsRead(chosen)) {
    return BadInput("--column takes FIELD=COLUMN, and ", Quoted(field),
                    " is not one of the fields: ", ReadableFields());
  }
  Entry& entry = entries_[Fold(name)];
  if (entry.chosen != kOther || folded_.empty()) {
    return BadInput("--column needs a column of its own for ", NameOf(chosen));
  }
  entry.chosen = chosen;
  chosen_.emplace_back(folded_, name);
  return absl::OkStatus();
}

Field FieldNames::Find(absl::string_view name) {
  const auto found = entries_.find(Fold(name));
  if (found == entries_.end()) return kOther;
  return found->second.chosen != kOther ? found->second.chosen : found->second.usual;
}

absl::Status FieldNames::Resolve(absl::Span<const absl::string_view> names,
                                 std::vector<Field>& fields) {
  fields.assign(names.size(), kOther);
  choices_.clear();
  std::bitset<kFieldCount> named;
  const auto has = [&](Field field) { return named[static_cast<size_t>(field)]; };
  for (size_t i = 0; i < names.size(); ++i) {
    const auto found = entries_.find(Fold(names[i]));
    if (found == entries_.end()) continue;
    fields[i] = found->second.usual;
    if (found->second.chosen == kOther) {
      named.set(static_cast<size_t>(fields[i]));
    } else {
      choices_.emplace_back(i, &found->second);
    }
  }
  for (const auto& [i, entry] : choices_) {
    entry->found = true;
    if (has(entry->chosen)) continue;
    if (entry->chosen == kBusinessId && Fold(names[i]) == "id" && has(kBusinessIdLookalike) &&
        (has(kText) || has(kUserId))) {
      const size_t other = std::ranges::find(fields, kBusinessIdLookalike) - fields.begin();
      return BadInput("--column makes each review's own id its business; rename ",
                      Quoted(names[other]), " to business_id in this file");
    }
    fields[i] = entry->chosen;
    entry->used = true;
  }
  // Beside a day, "open" is a time and not a flag.
  for (size_t i = 0; has(kDay) && !has(kOpens) && i < names.size(); ++i) {
    if (fields[i] == kIsOpen && has(kCloses) && Fold(names[i]) == "open") fields[i] = kOpens;
  }
  return absl::OkStatus();
}

absl::Status FieldNames::CheckAllUsed() const {
  for (const auto& [folded, name] : chosen_) {
    const Entry& entry = entries_.at(folded);
    if (entry.used) continue;
    if (!entry.found) {
      return BadInput("no file has the column ", Quoted(name), " that --column names");
    }
    return BadInput("each file with the column ", Quoted(name), " also has ", NameOf(entry.chosen),
                    "; leave out that --column, or remove the column that is not meant");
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
