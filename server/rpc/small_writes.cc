#include "server/rpc/small_writes.h"

#include <algorithm>
#include <array>

#include "absl/strings/escaping.h"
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
  KeepingVerdict(RecordSink& sink, const v1::Business& stored) : sink_(sink), stored_(stored) {}

 private:
  absl::Status AddBusiness(const v1::Business& checked, FieldSet given) override {
    v1::Business business = checked;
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

}  // namespace

absl::StatusOr<v1::ImportSummary> ReadAdded(storage::DatasetRevision before,
                                            const v1::AddReviewsRequest& request,
                                            RecordSink& sink) {
  if (before.revision == 0) return storage::NoSuchDataset(request.dataset());
  v1::ImportDatasetRequest::Records records;
  *records.mutable_reviews() = request.reviews();
  const int64_t now = absl::ToUnixSeconds(absl::Now());
  for (v1::Review& review : *records.mutable_reviews()) {
    if (!review.has_date()) review.mutable_date()->set_seconds(now);
  }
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
  KeepingVerdict keeping(sink, stored.businesses().front());
  return ReadRecords(std::move(records), keeping);
}

}  // namespace maitre
