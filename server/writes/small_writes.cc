#include "server/writes/small_writes.h"

#include <algorithm>
#include <array>
#include <functional>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "api/quoted.h"
#include "base/status.h"
#include "engine/ingest/stand_in_keys.h"
#include "engine/ingest/upload.h"
#include "engine/records/hours_text/read_hours.h"
#include "engine/records/osm_hours.h"
#include "engine/records/verdict.h"
#include "google/protobuf/util/field_mask_util.h"
#include "google/protobuf/util/message_differencer.h"

namespace maitre {
namespace {

using google::protobuf::util::FieldMaskUtil;
using google::protobuf::util::MessageDifferencer;
using storage::SmallWrite;
using storage::StoredRecords;
using storage::Visit;

// The path in an update's mask that replaces every attribute, where "attributes" merges by name.
constexpr absl::string_view kAllAttributes = "attributes.*";

bool Names(const google::protobuf::FieldMask& mask, absl::string_view path) {
  return std::ranges::count(mask.paths(), path) > 0;
}

// A verdict holds against imports of older hours. An update is as deliberate as the verdict was, so
// it takes the verdict's place.
class VerdictKeepingSink : public RecordSink {
 public:
  VerdictKeepingSink(RecordSink& sink, const v1::Business& stored, bool keeps_zone)
      : sink_(sink), stored_(stored), keeps_zone_(keeps_zone) {}

 private:
  absl::Status AddBusiness(const v1::Business& checked, FieldSet given) override {
    v1::Business business = checked;
    if (keeps_zone_) business.set_time_zone(stored_.time_zone());
    business.set_verdict(stored_.verdict());
    const bool changed =
        business.closed_for_good() != stored_.closed_for_good() ||
        business.never_open() != stored_.never_open() ||
        !std::ranges::equal(business.hours(), stored_.hours(), MessageDifferencer::Equals);
    if (changed && stored_.verdict() != v1::VERDICT_UNSPECIFIED)
      business.set_verdict(business.closed_for_good() ? v1::CLOSED_FOR_GOOD : v1::CORRECTED);
    return sink_.Add(business, given.set(v1::Business::kVerdictFieldNumber));
  }
  absl::Status AddReview(const Review& review, FieldSet given) override {
    return sink_.Add(review, given);
  }
  absl::Status AddEvent(const Event& event, FieldSet given) override {
    return sink_.Add(event, given);
  }

  RecordSink& sink_;
  const v1::Business& stored_;
  const bool keeps_zone_;
};

// Checks the records as an import of just these would.
absl::StatusOr<v1::ImportSummary> ReadRecords(v1::ImportDatasetRequest::Records records,
                                              RecordSink& sink) {
  std::array<v1::ImportDatasetRequest, 2> messages;
  *messages[0].mutable_records() = std::move(records);
  messages[1].mutable_finish();
  size_t sent = 0;
  const auto next = [&](v1::ImportDatasetRequest& message) {
    if (sent == messages.size()) return false;
    message = std::move(messages[sent++]);
    return true;
  };
  return ReadUpload({}, next, sink);
}

Visit VisitOf(const v1::Review& review) {
  return Visit(absl::StripAsciiWhitespace(review.business_id()),
               absl::StripAsciiWhitespace(review.user_id()));
}

bool NeedsLatestDate(const v1::Review& review) {
  return !review.has_date() && !VisitOf(review).second.empty();
}

// Dates each undated review now or, if that is no later, a second after its author's last review of
// the same business. So the later of two writes wins, however close they are.
void DateAsLatest(const StoredRecords& stored, v1::ImportDatasetRequest::Records& records) {
  absl::flat_hash_set<absl::string_view> replaced;
  for (const v1::Review& review : records.reviews()) replaced.insert(review.review_id());
  const auto first_free_second = [&](const Visit& visit) {
    int64_t second = stored.now;
    const auto latest = stored.latest_reviews.find(visit);
    if (latest == stored.latest_reviews.end()) return second;
    for (const auto& [key, date] : latest->second) {
      if (!replaced.contains(key)) second = std::max(second, date + 1);
    }
    return second;
  };
  absl::flat_hash_map<Visit, int64_t> next;
  for (v1::Review& review : *records.mutable_reviews()) {
    if (NeedsLatestDate(review)) {
      const Visit visit = VisitOf(review);
      if (!next.contains(visit)) next[visit] = first_free_second(visit);
      review.mutable_date()->set_seconds(next[visit]++);
    } else if (!review.has_date()) {
      review.mutable_date()->set_seconds(stored.now);
    }
  }
}

// Dates each undated event now. It also gets a random id, so that it is stored even if an equal
// event came in the same second.
void DateNow(int64_t now, v1::ImportDatasetRequest::Records& records) {
  for (v1::Event& event : *records.mutable_events()) {
    if (event.has_time()) continue;
    event.mutable_time()->set_seconds(now);
    if (absl::StripAsciiWhitespace(event.event_id()).empty()) event.set_event_id(RandomKey());
  }
}

// Sets a business's week from its `hours_text`, and returns what the summary should say of that.
absl::StatusOr<v1::ImportSummary> ReadHoursText(v1::Business& business) {
  const std::string text = business.hours_text();
  ASSIGN_OR_RETURN(WrittenHours hours, ReadTypedHours(text));
  if (hours.intervals.empty() && hours.unknown_days.empty() && !hours.never_open) {
    return absl::InvalidArgumentError(absl::StrCat(
        "hours ", Quoted(text), " open on no day; they replace the whole week, so give all of it"));
  }
  v1::ImportSummary notes;
  notes.set_hours_rules_set_aside(hours.rules_set_aside);
  notes.set_businesses_with_rules_set_aside(hours.rules_set_aside > 0 ? 1 : 0);
  if (hours.mended_slip) {
    notes.add_warnings(absl::StrCat("The hours were read as ",
                                    FormatOsmHours(hours.intervals, hours.unknown_days), "."));
  }
  SetHours(std::move(hours), text, business);
  return notes;
}

absl::StatusOr<v1::ImportSummary> Update(const v1::UpdateBusinessRequest& request,
                                         const google::protobuf::FieldMask& mask,
                                         const StoredRecords& stored, RecordSink& sink) {
  const std::string& id = request.business().business_id();
  const auto found = stored.businesses.find(id);
  if (found == stored.businesses.end()) {
    return absl::NotFoundError(absl::StrCat("the dataset has no business ",
                                            Quoted(id, kLongestQuotedId), "; import it first"));
  }
  v1::ImportDatasetRequest::Records records;
  v1::Business& business = *records.add_businesses() = found->second;
  if (Names(request.update_mask(), kAllAttributes)) business.clear_attributes();
  if (Names(request.update_mask(), kAllAttributes) || Names(request.update_mask(), "attributes")) {
    for (const auto& [name, value] : request.business().attributes())
      (*business.mutable_attributes())[std::string(absl::StripAsciiWhitespace(name))] = value;
  }
  FieldMaskUtil::MergeOptions options;
  options.set_replace_repeated_fields(true);
  FieldMaskUtil::MergeMessageTo(request.business(), mask, options, &business);
  v1::ImportSummary notes;
  if (Names(mask, "hours_text") && !Names(mask, "hours")) {
    ASSIGN_OR_RETURN(notes, ReadHoursText(business));
  }
  // A stored zone may be one that the check refuses, which must not block changes to other fields.
  const bool keeps_zone = !Names(mask, "time_zone");
  if (keeps_zone) business.clear_time_zone();
  VerdictKeepingSink keeping(sink, found->second, keeps_zone);
  ASSIGN_OR_RETURN(v1::ImportSummary summary, ReadRecords(std::move(records), keeping));
  summary.MergeFrom(notes);
  return summary;
}

std::string SourceOf(const v1::RecordVerdictsRequest& request, int i) {
  const std::string& source = request.checks(i).source();
  return source.empty() ? absl::StrCat("checks[", i, "]") : source;
}

absl::StatusOr<v1::ImportSummary> ApplyVerdicts(const v1::RecordVerdictsRequest& request,
                                                const StoredRecords& stored, RecordSink& sink) {
  for (int i = 0; i < request.checks_size(); ++i) {
    const v1::HoursCheck& check = request.checks(i);
    const auto found = stored.businesses.find(check.business_id());
    if (found == stored.businesses.end()) {
      return absl::InvalidArgumentError(absl::StrCat(
          SourceOf(request, i), ": the dataset \"", request.dataset(), "\" has no business ",
          Quoted(check.business_id(), kLongestQuotedId), "; ids are case-sensitive"));
    }
    v1::Business business = found->second;
    RETURN_IF_ERROR(At(SourceOf(request, i), ApplyVerdict(check, business)));
    RETURN_IF_ERROR(sink.Add(business));
  }
  return v1::ImportSummary();
}

}  // namespace

absl::StatusOr<SmallWrite> SmallWriteFor(const v1::AddReviewsRequest& request) {
  SmallWrite write;
  for (const v1::Review& review : request.reviews()) {
    if (NeedsLatestDate(review)) write.visits.push_back(VisitOf(review));
  }
  write.make_records = [&request](const StoredRecords& stored, RecordSink& sink) {
    v1::ImportDatasetRequest::Records records;
    *records.mutable_reviews() = request.reviews();
    DateAsLatest(stored, records);
    return ReadRecords(std::move(records), sink);
  };
  return write;
}

absl::StatusOr<SmallWrite> SmallWriteFor(const v1::AddEventsRequest& request) {
  return SmallWrite{.make_records = [&request](const StoredRecords& stored, RecordSink& sink) {
    v1::ImportDatasetRequest::Records records;
    *records.mutable_events() = request.events();
    DateNow(stored.now, records);
    return ReadRecords(std::move(records), sink);
  }};
}

absl::StatusOr<SmallWrite> SmallWriteFor(const v1::UpdateBusinessRequest& request) {
  google::protobuf::FieldMask mask;  // The fields that are replaced as a whole.
  for (const std::string& path : request.update_mask().paths()) {
    if (path != "attributes" && path != kAllAttributes) mask.add_paths(path);
  }
  if (request.update_mask().paths().empty() ||
      !FieldMaskUtil::IsValidFieldMask<v1::Business>(mask)) {
    return absl::InvalidArgumentError(
        "update_mask must name fields of a Business, such as hours, attributes or closed_for_good");
  }
  if (Names(mask, "hours") || (Names(mask, "never_open") && request.business().never_open())) {
    for (const char* path : {"hours", "unknown_days", "hours_text", "never_open"})
      mask.add_paths(path);
  }
  return SmallWrite{.business_ids = {request.business().business_id()},
                    .make_records = std::bind_front(Update, std::cref(request), std::move(mask))};
}

absl::StatusOr<SmallWrite> SmallWriteFor(const v1::RecordVerdictsRequest& request) {
  SmallWrite write = {.make_records = std::bind_front(ApplyVerdicts, std::cref(request))};
  absl::flat_hash_set<absl::string_view> checked;
  for (int i = 0; i < request.checks_size(); ++i) {
    if (!checked.insert(request.checks(i).business_id()).second) {
      return absl::InvalidArgumentError(absl::StrCat(
          SourceOf(request, i), ": this business has an earlier verdict too; keep one of them"));
    }
    write.business_ids.push_back(request.checks(i).business_id());
  }
  return write;
}

}  // namespace maitre
