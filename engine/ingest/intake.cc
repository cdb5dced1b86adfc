#include "engine/ingest/intake.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/formats/node.h"
#include "engine/ingest/import_limits.h"
#include "engine/ingest/values/event_kinds.h"
#include "engine/ingest/values/listed_hours.h"
#include "engine/records/checks.h"

namespace maitre {
namespace {

// Such as "1.23457E+17", which is what a spreadsheet or a data frame leaves of many different long
// numbers.
bool IsRounded(absl::string_view id) {
  const size_t plus = id.find('+');
  if (plus == absl::string_view::npos || plus < 2 || absl::ascii_tolower(id[plus - 1]) != 'e') {
    return false;
  }
  return (id[1] == '.' || id[1] == ',' || plus == 2) && ParseNumber(id);
}

// A link to a place on a map may be its only id, and longer than an id can be. Such a link gives
// its start and a digest of the whole. Returns nullopt for any other id.
std::optional<std::string> ShortenedLink(absl::string_view id) {
  if (id.size() <= kMaxIdBytes || !absl::StartsWith(id, "http")) return std::nullopt;
  constexpr size_t kKeptBytes = 100;
  constexpr size_t kDigestDigits = 32;
  const auto* end = std::find_if_not(id.begin(), id.begin() + kKeptBytes, absl::ascii_isascii);
  return absl::StrCat(id.substr(0, end - id.begin()), "~",
                      Sha256::Hex(Sha256::Of(id)).substr(0, kDigestDigits));
}

absl::Status CleanAttributes(v1::Business& business) {
  for (auto& [name, value] : *business.mutable_attributes()) {
    if (name.empty() || name.size() > kMaxAttributeNameBytes || absl::StrContains(name, '\0') ||
        value.size() > kMaxAttributeValueBytes) {
      return BadInput("the attribute ", Quoted(name), " needs a name of 1 to ",
                      kMaxAttributeNameBytes, " bytes with no NUL, and a value of at most ",
                      kMaxAttributeValueBytes);
    }
    ReplaceNuls(value);
  }
  return absl::OkStatus();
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
                               "--column business_id=NAME, or for the reviews of one ",
                               "restaurant give its id, as in --column business_id==b1")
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
  const std::optional<std::string> link = ShortenedLink(record.business_id);
  if (link) record.business_id = *link;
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

  ReplaceNuls(*business.mutable_hours_text());
  RETURN_IF_ERROR(CleanAttributes(business));
  if (std::optional<std::string> link = ShortenedLink(business.business_id())) {
    business.set_business_id(*std::move(link));
  }

  RETURN_IF_ERROR(CheckBusinessId(business.business_id()));
  RETURN_IF_ERROR(CheckCoordinates(business.latitude(), business.longitude()));
  if (part.given[v1::Business::kTimeZoneFieldNumber])
    RETURN_IF_ERROR(CheckTimeZone(business.time_zone()));
  if (!part.hours.by_shift) RETURN_IF_ERROR(NormalizeHours(business));
  ASSIGN_OR_RETURN(const bool replaced, businesses_.Add(part));
  one_day_files_.Add(part);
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

absl::Status Intake::FinishHours(BusinessPart& whole) {
  v1::Business& business = whole.business;
  if (whole.hours.lost_shift) {
    business.clear_hours();
    business.clear_unknown_days();
    whole.given &= ~kHoursFields;
  } else if (whole.hours.by_shift) {
    business.set_never_open(whole.hours.closed_days.all());
    // One shift with no fixed end, such as "17:00+", makes its whole day unknown.
    auto& hours = *business.mutable_hours();
    const auto is_unknown = [&](const v1::Interval& each) {
      return std::ranges::count(business.unknown_days(), each.day()) > 0;
    };
    hours.erase(std::remove_if(hours.begin(), hours.end(), is_unknown), hours.end());
    MarkMondayArtefact(business);
    RETURN_IF_ERROR(NormalizeHours(business));
  }
  one_day_files_.Mend(whole);
  if (whole.hours.notes.rules_set_aside > 0)
    report_.SetRulesAside(whole.hours.notes.rules_set_aside);
  if (whole.hours.notes.mended_slip) mended_slips_.push_back(Quoted(business.business_id()));
  if (HasSuspiciousHours(business)) report_.SuspectHours(business.business_id());
  return absl::OkStatus();
}

absl::Status Intake::Finish() {
  one_day_files_.Report(report_);
  absl::Status stored = businesses_.ForEach([&](BusinessPart whole) -> absl::Status {
    RETURN_IF_ERROR(FinishHours(whole));
    if (!options_.categories().empty() && whole.given[v1::Business::kCategoriesFieldNumber]) {
      whole.business.set_is_restaurant(HasAnyCategory(whole.business, options_.categories()));
      whole.given.set(v1::Business::kIsRestaurantFieldNumber);
    }
    if (options_.snapshot() && whole.is_entry) {
      // A field that could not be read keeps its stored value.
      if (!report_.has_bad_fields()) whole.given |= expected_fields_;
      whole.given.set(kWholeEntry);
    }
    report_.Describe(whole.business, whole.given);
    return sink_.Add(whole.business, whole.given.reset(v1::Business::kVerdictFieldNumber));
  });
  if (!mended_slips_.empty()) {
    constexpr size_t kMostNamed = 10;
    report_.Warn(absl::StrCat(
        "hours with a slip, such as a rule with no days, were read as they were likely meant, and ",
        "no shift was dropped (", mended_slips_.size(),
        "): ", absl::StrJoin(absl::MakeSpan(mended_slips_).subspan(0, kMostNamed), ", ")));
  }
  return stored;
}

}  // namespace maitre
