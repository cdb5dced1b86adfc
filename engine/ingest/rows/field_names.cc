#include "engine/ingest/rows/field_names.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/rows/event_columns.h"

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
    // A lookalike is not accepted: it stops the import with a hint to use --column. To accept a
    // name, map it to the field itself, such as kStars, below that field's usual name.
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
    {"type", kIgnored},
    {"", kIgnored},
};

// These names apply only in an event. event_columns.cc has their other names.
constexpr Naming kEventNames[] = {
    {"event_id", kEventId},    {"kind", kEventKind},           {"time", kEventTime},
    {"user_id", kEventUserId}, {"anonymous_id", kAnonymousId}, {"type", kEventType},
};

bool IsOfEvent(Field field) { return field >= kEventId && field <= kEventType; }

bool CanBeChosen(Field field) { return field <= kEventTime; }

std::string ChoosableFields() {
  std::vector<absl::string_view> names;
  for (int i = 0; CanBeChosen(static_cast<Field>(i)); ++i) {
    names.push_back(NameOf(static_cast<Field>(i)));
  }
  return absl::StrJoin(names, ", ");
}

}  // namespace

absl::string_view NameOf(Field field) {
  if (IsOfEvent(field)) return std::ranges::find(kEventNames, field, &Naming::second)->first;
  return std::ranges::find(kNames, field, &Naming::second)->first;
}

std::string FoldName(absl::string_view name) {
  std::string folded;
  for (const char each : name) {
    if (each != '_' && each != '-' && each != '.' && !absl::ascii_isspace(each)) {
      folded += absl::ascii_tolower(each);
    }
  }
  return folded;
}

FieldNames::FieldNames(bool event_kind_given) : event_kind_given_(event_kind_given) {
  for (const auto& [name, field] : kNames) {
    entries_[FoldName(name)].usual = field;
    // pandas flattens Yelp's hours into columns such as "hours.Monday".
    if (field >= kMonday && field <= kSunday) {
      entries_[FoldName(absl::StrCat("hours.", name))].usual = field;
    }
  }
}

absl::Status FieldNames::Choose(absl::string_view field, absl::string_view name) {
  Field chosen = FieldNames().Find(field);
  if (!IsRead(chosen)) chosen = EventFieldOf(FoldName(field));
  if (!CanBeChosen(chosen)) {
    return BadInput("--column takes FIELD=COLUMN, and ", Quoted(field),
                    " is not one of the fields: ", ChoosableFields());
  }
  const std::string folded = FoldName(name);
  Entry& entry = entries_[folded];
  if (entry.chosen != kOther || folded.empty()) {
    return BadInput("--column needs a column of its own for ", NameOf(chosen));
  }
  entry.chosen = chosen;
  chosen_.emplace_back(folded, name);
  return absl::OkStatus();
}

Field FieldNames::Find(absl::string_view name) const {
  const auto found = entries_.find(FoldName(name));
  if (found == entries_.end()) return kOther;
  return found->second.chosen != kOther ? found->second.chosen : found->second.usual;
}

absl::Status FieldNames::Resolve(absl::Span<const absl::string_view> names,
                                 std::vector<Field>& fields) {
  columns_.clear();
  for (const absl::string_view name : names) {
    NamedColumn& column = columns_.emplace_back(NamedColumn{FoldName(name)});
    const auto found = entries_.find(column.folded_name);
    if (found == entries_.end()) continue;
    column.usual = found->second.usual;
    column.chosen = found->second.chosen;
    found->second.found = true;
  }
  if (!FindEventFields(columns_, event_kind_given_, fields)) return ResolveUsual(names, fields);
  found_events_ = true;
  for (size_t i = 0; i < names.size(); ++i) {
    if (columns_[i].chosen != kOther && fields[i] != kOther)
      entries_[columns_[i].folded_name].used = true;
  }
  return absl::OkStatus();
}

absl::Status FieldNames::ResolveUsual(absl::Span<const absl::string_view> names,
                                      std::vector<Field>& fields) {
  const auto is_chosen = [](const NamedColumn& column) {
    return column.chosen != kOther && !IsOfEvent(column.chosen);
  };
  fields.clear();
  Fields named;
  for (const NamedColumn& column : columns_) {
    fields.push_back(column.usual);
    if (!is_chosen(column)) named.Add(column.usual);
  }
  for (size_t i = 0; i < names.size(); ++i) {
    const NamedColumn& column = columns_[i];
    if (!is_chosen(column) || named.Has(column.chosen)) continue;
    if (column.chosen == kBusinessId && column.folded_name == "id" &&
        named.Has(kBusinessIdLookalike) && (named.Has(kText) || named.Has(kUserId))) {
      const size_t other = std::ranges::find(fields, kBusinessIdLookalike) - fields.begin();
      return BadInput("--column makes each review's own id its business; rename ",
                      Quoted(names[other]), " to business_id in this file");
    }
    fields[i] = column.chosen;
    entries_[column.folded_name].used = true;
  }
  // In a table with columns for a day and a closing time, and no other for the opening time, "open"
  // is the opening time and not is_open.
  for (size_t i = 0; named.Has(kDay) && !named.Has(kOpens) && i < names.size(); ++i) {
    if (fields[i] == kIsOpen && named.Has(kCloses) && columns_[i].folded_name == "open")
      fields[i] = kOpens;
  }
  return absl::OkStatus();
}

absl::Status FieldNames::CheckAllUsed() const {
  constexpr absl::string_view kWhatEventsHave =
      "events have a user_id and a business_id, and no text, stars, categories or hours";
  for (const auto& [folded, name] : chosen_) {
    const Entry& entry = entries_.at(folded);
    if (entry.used) continue;
    if (!entry.found) {
      return BadInput("no file has the column ", Quoted(name), " that --column names");
    }
    if (IsOfEvent(entry.chosen)) {
      return BadInput("no file with the column ", Quoted(name), " holds events; ", kWhatEventsHave);
    }
    return BadInput("each file with the column ", Quoted(name), " also has ", NameOf(entry.chosen),
                    "; leave out that --column, or remove the column that is not meant");
  }
  if (event_kind_given_ && !found_events_) {
    return BadInput("--event-kind was given, but no file holds events; ", kWhatEventsHave);
  }
  return absl::OkStatus();
}

}  // namespace maitre
