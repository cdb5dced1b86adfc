#include "server/rpc/small_writes.h"

#include <algorithm>
#include <array>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "engine/ingest/upload.h"
#include "engine/records/status.h"
#include "google/protobuf/util/field_mask_util.h"
#include "google/protobuf/util/message_differencer.h"
#include "storage/datasets.h"

namespace maitre {
namespace {

using google::protobuf::util::FieldMaskUtil;
using google::protobuf::util::MessageDifferencer;

// A verdict holds against imports of older hours. An update is as deliberate as the verdict was, so
// it takes the verdict's place.
class KeepingVerdict : public RecordSink {
 public:
  KeepingVerdict(RecordSink& sink, const v1::Business& stored, bool keeps_zone)
      : sink_(sink), stored_(stored), keeps_zone_(keeps_zone) {}

 private:
  absl::Status AddBusiness(const v1::Business& checked, FieldSet given) override {
    v1::Business business = checked;
    if (keeps_zone_) business.set_time_zone(stored_.time_zone());
    business.set_verdict(stored_.verdict());
    const bool changed =
        business.closed_for_good() != stored_.closed_for_good() ||
        !std::ranges::equal(business.hours(), stored_.hours(), MessageDifferencer::Equals);
    if (changed && stored_.verdict() != v1::VERDICT_UNSPECIFIED)
      business.set_verdict(business.closed_for_good() ? v1::CLOSED_FOR_GOOD : v1::CORRECTED);
    return sink_.Add(business, given.set(v1::Business::kVerdictFieldNumber));
  }
  absl::Status AddReview(const Review& review, FieldSet given) override {
    return sink_.Add(review, given);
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

// Dates each undated review now or, if that is no later, a second after its author's last review of
// the same business. So the later of two writes wins, however close they are.
absl::Status DateAsLatest(storage::Transaction& transaction, storage::DatasetRevision before,
                          v1::ImportDatasetRequest::Records& records) {
  using Visit = std::pair<std::string, std::string>;  // A business and a user.
  const auto visit_of = [](const v1::Review& review) {
    return Visit(absl::StripAsciiWhitespace(review.business_id()),
                 absl::StripAsciiWhitespace(review.user_id()));
  };
  const int64_t now = absl::ToUnixSeconds(absl::Now());
  absl::flat_hash_map<Visit, int64_t> next;
  absl::flat_hash_set<absl::string_view> replaced;
  std::vector<std::string> ids;
  for (const v1::Review& review : records.reviews()) {
    replaced.insert(review.review_id());
    const Visit visit = visit_of(review);
    if (review.has_date() || visit.second.empty() || absl::StrContains(visit.first, '\0')) continue;
    if (next.emplace(visit, now).second) ids.push_back(visit.first);
  }
  if (!ids.empty()) {
    ASSIGN_OR_RETURN(const Snapshot stored, storage::LoadSnapshot(transaction, before, ids));
    for (const Review& review : stored.reviews()) {
      if (review.unix_seconds < now || replaced.contains(review.key)) continue;
      const auto found = next.find(Visit(review.business_id, review.user_id));
      if (found != next.end())
        found->second = std::max(found->second, review.unix_seconds.value_or(0) + 1);
    }
  }
  for (v1::Review& review : *records.mutable_reviews()) {
    if (review.has_date()) continue;
    const auto found = next.find(visit_of(review));
    review.mutable_date()->set_seconds(found == next.end() ? now : found->second++);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::ImportSummary> ReadAdded(storage::Transaction& transaction,
                                            storage::DatasetRevision before,
                                            const v1::AddReviewsRequest& request,
                                            RecordSink& sink) {
  if (before.revision == 0) return storage::NoSuchDataset(request.dataset());
  v1::ImportDatasetRequest::Records records;
  *records.mutable_reviews() = request.reviews();
  RETURN_IF_ERROR(DateAsLatest(transaction, before, records));
  return ReadRecords(std::move(records), sink);
}

absl::StatusOr<v1::ImportSummary> ReadUpdated(storage::Transaction& transaction,
                                              storage::DatasetRevision before,
                                              const v1::UpdateBusinessRequest& request,
                                              RecordSink& sink) {
  google::protobuf::FieldMask mask = request.update_mask();
  if (mask.paths().empty() || !FieldMaskUtil::IsValidFieldMask<v1::Business>(mask)) {
    return absl::InvalidArgumentError(
        "update_mask must name fields of a Business, such as hours or closed_for_good");
  }
  if (std::ranges::count(mask.paths(), "hours") > 0) mask.add_paths("unknown_days");

  const std::string& id = request.business().business_id();
  if (before.revision == 0) return storage::NoSuchDataset(request.dataset());
  ASSIGN_OR_RETURN(const Snapshot stored, storage::LoadSnapshot(transaction, before, {id}));
  if (!stored.Find(id)) {
    return absl::NotFoundError(absl::StrCat("the dataset has no business \"",
                                            absl::Utf8SafeCHexEscape(id.substr(0, 100)),
                                            "\"; import it first"));
  }
  v1::ImportDatasetRequest::Records records;
  v1::Business& business = *records.add_businesses() = stored.businesses().front();
  FieldMaskUtil::MergeOptions options;
  options.set_replace_repeated_fields(true);
  FieldMaskUtil::MergeMessageTo(request.business(), mask, options, &business);
  // A stored zone may be one that the check refuses, which must not block changes to other fields.
  const bool keeps_zone = std::ranges::count(mask.paths(), "time_zone") == 0;
  if (keeps_zone) business.clear_time_zone();
  KeepingVerdict keeping(sink, stored.businesses().front(), keeps_zone);
  return ReadRecords(std::move(records), keeping);
}

}  // namespace maitre
