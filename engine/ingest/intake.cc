#include "engine/ingest/intake.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/import_limits.h"
#include "engine/ingest/values/event_kinds.h"
#include "engine/ingest/values/listed_hours.h"
#include "engine/records/checks.h"

namespace maitre {
namespace {

// Such as "1.23457E+17", which is what a spreadsheet leaves of many different long numbers.
bool IsRounded(absl::string_view id) {
  double number = 0;
  return absl::StrContains(id, "E+") && (id[1] == '.' || id[1] == ',') &&
         absl::SimpleAtod(absl::StrReplaceAll(id, {{",", "."}}), &number);
}

absl::Status CheckId(absl::string_view field, absl::string_view id) {
  if (id.size() > kMaxIdBytes) {
    return BadInput(field, " is longer than the limit of ", kMaxIdBytes, " bytes");
  }
  if (id == "#NAME?") {
    return BadInput(field, " is #NAME?, as a spreadsheet leaves an id that starts with \"-\"; ",
                    "export the ids again as text");
  }
  if (IsRounded(id)) {
    return BadInput(field, " is ", Quoted(id), ", as a spreadsheet rounds a long number; ",
                    "export the ids again as text");
  }
  return absl::OkStatus();
}

absl::Status CheckBusinessId(absl::string_view id) {
  return id.empty() ? BadInput("business_id is missing; if it has another name, give that as ",
                               "--column business_id=NAME")
                    : CheckId("business_id", id);
}

absl::Status Check(const Review& review) {
  RETURN_IF_ERROR(CheckBusinessId(review.business_id));
  RETURN_IF_ERROR(CheckId("review_id", review.key));
  RETURN_IF_ERROR(CheckId("user_id", review.user_id));
  if (review.text.empty() && !review.stars) {
    return BadInput("a review needs text, stars or both; if they have other names, give those as ",
                    "--column stars=NAME");
  }
  if (review.text.size() > kMaxReviewTextBytes) {
    return BadInput("text is longer than the limit of ", kMaxReviewTextBytes >> 20, " MB");
  }
  return review.unix_seconds ? CheckDate("date", *review.unix_seconds) : absl::OkStatus();
}

absl::Status Check(const Event& event) {
  RETURN_IF_ERROR(CheckBusinessId(event.business_id));
  RETURN_IF_ERROR(CheckId("event_id", event.key));
  RETURN_IF_ERROR(CheckId("user_id", event.user_id));
  if (event.user_id.empty()) {
    return BadInput("an event needs a user_id; if it has another name, give that as ",
                    "--column user_id=NAME");
  }
  if (event.kind == v1::Event::KIND_UNSPECIFIED || !v1::Event::Kind_IsValid(event.kind)) {
    return BadInput("an event's kind must be ", KnownEventKinds());
  }
  return event.unix_seconds ? CheckDate("time", *event.unix_seconds) : absl::OkStatus();
}

template <typename Record>
absl::Status CheckAndAdd(Record record, FieldSet given, StandInKeys& keys, RecordSink& sink) {
  RETURN_IF_ERROR(Check(record));
  if (!record.key.empty()) return sink.Add(record, given);
  const std::string key = keys.Next(record);
  record.key = key;
  return sink.Add(record, given);
}

void TrimAndClean(std::initializer_list<std::string*> words) {
  for (std::string* word : words) {
    absl::StripAsciiWhitespace(word);
    ReplaceNuls(*word);
  }
}

bool HasAnyCategory(const v1::Business& business,
                    const google::protobuf::RepeatedPtrField<std::string>& wanted) {
  return std::ranges::find_first_of(business.categories(), wanted, absl::EqualsIgnoreCase) !=
         business.categories().end();
}

}  // namespace

void ReplaceNuls(std::string& text) {
  if (absl::StrContains(text, '\0')) {
    absl::StrReplaceAll({{absl::string_view("\0", 1), "\uFFFD"}}, &text);
  }
}

absl::StatusOr<float> Intake::ToStars(float rating) const {
  const double lowest = options_.has_scale() ? options_.scale().lowest() : 1;
  const double highest = options_.has_scale() ? options_.scale().highest() : 5;
  if (rating >= lowest && rating <= highest) {
    return static_cast<float>(1 + 4 * (rating - lowest) / (highest - lowest));
  }
  return BadInput("stars is ", rating, ", but must be from ", lowest, " to ", highest,
                  "; declare the scale, as in --scale 0..10, and use null for no rating");
}

absl::Status Intake::Add(BusinessPart part) {
  v1::Business& business = part.business;
  TrimAndClean({business.mutable_business_id(), business.mutable_name(), business.mutable_address(),
                business.mutable_city(), business.mutable_state(), business.mutable_postal_code(),
                business.mutable_phone(), business.mutable_time_zone()});
  for (std::string& category : *business.mutable_categories()) ReplaceNuls(category);

  RETURN_IF_ERROR(CheckBusinessId(business.business_id()));
  RETURN_IF_ERROR(CheckCoordinates(business.latitude(), business.longitude()));
  if (part.given[v1::Business::kTimeZoneFieldNumber])
    RETURN_IF_ERROR(CheckTimeZone(business.time_zone()));
  if (!part.by_shift) RETURN_IF_ERROR(NormalizeHours(business));
  ASSIGN_OR_RETURN(const bool replaced, businesses_.Add(part));
  if (replaced) report_.CountDuplicate();
  return absl::OkStatus();
}

absl::Status Intake::Add(v1::Review review, StandInKeys& keys) {
  TrimAndClean(
      {review.mutable_review_id(), review.mutable_business_id(), review.mutable_user_id()});
  ReplaceNuls(*review.mutable_text());
  Review view{.key = review.review_id(),
              .business_id = review.business_id(),
              .user_id = review.user_id(),
              .text = review.text()};
  if (review.has_stars()) {
    ASSIGN_OR_RETURN(view.stars, ToStars(review.stars()));
  }
  if (review.has_date()) {
    ASSIGN_OR_RETURN(view.unix_seconds, SecondsOf("date", review.date()));
  }
  return Add(view, kAllFields, keys);
}

absl::Status Intake::Add(v1::Event event, StandInKeys& keys) {
  TrimAndClean({event.mutable_event_id(), event.mutable_business_id(), event.mutable_user_id()});
  Event view{.key = event.event_id(),
             .business_id = event.business_id(),
             .user_id = event.user_id(),
             .kind = event.kind()};
  if (event.has_time()) {
    ASSIGN_OR_RETURN(view.unix_seconds, SecondsOf("time", event.time()));
  }
  return Add(view, kAllFields, keys);
}

absl::Status Intake::Add(const Review& review, FieldSet given, StandInKeys& keys) {
  return CheckAndAdd(review, given, keys, sink_);
}

absl::Status Intake::Add(const Event& event, FieldSet given, StandInKeys& keys) {
  return CheckAndAdd(event, given, keys, sink_);
}

absl::Status Intake::Finish() {
  return businesses_.ForEach([&](BusinessPart whole) -> absl::Status {
    if (whole.by_shift) {
      MarkMondayArtefact(whole.business);
      RETURN_IF_ERROR(NormalizeHours(whole.business));
    }
    if (!options_.categories().empty() && whole.given[v1::Business::kCategoriesFieldNumber]) {
      whole.business.set_is_restaurant(HasAnyCategory(whole.business, options_.categories()));
      whole.given.set(v1::Business::kIsRestaurantFieldNumber);
    }
    if (HasSuspiciousHours(whole.business)) report_.SuspectHours(whole.business.business_id());
    return sink_.Add(whole.business, whole.given.reset(v1::Business::kVerdictFieldNumber));
  });
}

}  // namespace maitre
