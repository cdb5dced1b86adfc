// Builds the messages of an import and reads them, as the server would.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/status.h"
#include "engine/ingest/upload.h"
#include "engine/records/sha256.h"
#include "tests/one_line.h"
#include "tests/status_matchers.h"

namespace maitre {

// What reached the sink. The key of a review or an event is in its id.
struct Imported : RecordSink {
  absl::Status AddBusiness(const v1::Business& business, FieldSet) override {
    businesses.push_back(business);
    return absl::OkStatus();
  }
  absl::Status AddReview(const Review& review, FieldSet) override {
    v1::Review& copy = reviews.emplace_back();
    copy.set_review_id(std::string(review.key));
    copy.set_business_id(std::string(review.business_id));
    copy.set_user_id(std::string(review.user_id));
    copy.set_text(std::string(review.text));
    if (review.stars) copy.set_stars(*review.stars);
    if (review.unix_seconds) copy.mutable_date()->set_seconds(*review.unix_seconds);
    return absl::OkStatus();
  }
  absl::Status AddEvent(const Event& event, FieldSet) override {
    v1::Event& copy = events.emplace_back();
    copy.set_event_id(std::string(event.key));
    copy.set_business_id(std::string(event.business_id));
    copy.set_user_id(std::string(event.user_id));
    copy.set_kind(event.kind);
    if (event.unix_seconds) copy.mutable_time()->set_seconds(*event.unix_seconds);
    return absl::OkStatus();
  }

  // Every record, in a form that compares and prints.
  std::vector<std::string> Records() const {
    std::vector<std::string> all;
    for (const v1::Business& business : businesses) all.push_back(OneLine(business));
    for (const v1::Review& review : reviews) all.push_back(OneLine(review));
    for (const v1::Event& event : events) all.push_back(OneLine(event));
    return all;
  }

  std::vector<v1::Business> businesses;
  std::vector<v1::Review> reviews;
  std::vector<v1::Event> events;
  v1::ImportSummary summary;
};

struct TestUpload {
  TestUpload& File(const std::string& name, const std::string& bytes, size_t chunk_size = 1 << 20) {
    messages.emplace_back().set_file(name);
    for (size_t at = 0; at < bytes.size(); at += chunk_size) {
      messages.emplace_back().set_chunk(bytes.substr(at, chunk_size));
    }
    v1::FileDigest& digest = *finish.add_files();
    digest.set_name(name);
    digest.set_size_bytes(std::ssize(bytes));
    digest.set_sha256(Sha256::Hex(Sha256::Of(bytes)));
    return *this;
  }

  TestUpload& Record(const v1::Business& business) {
    *messages.emplace_back().mutable_records()->add_businesses() = business;
    return *this;
  }
  TestUpload& Record(const v1::Review& review) {
    *messages.emplace_back().mutable_records()->add_reviews() = review;
    return *this;
  }
  TestUpload& Record(const v1::Event& event) {
    *messages.emplace_back().mutable_records()->add_events() = event;
    return *this;
  }

  absl::StatusOr<Imported> FinishAndRead() {
    *messages.emplace_back().mutable_finish() = finish;
    return Read();
  }

  absl::StatusOr<Imported> Read() const {
    size_t sent = 0;
    const auto next = [&](v1::ImportDatasetRequest& request) {
      if (sent == messages.size()) return false;
      request = messages[sent++];
      return true;
    };
    Imported imported;
    ASSIGN_OR_RETURN(imported.summary, ReadUpload(start, next, imported));
    return imported;
  }

  v1::ImportDatasetRequest::Start start;
  std::vector<v1::ImportDatasetRequest> messages;
  v1::ImportDatasetRequest::Finish finish;
};

// Reads one file, named "f.json".
inline absl::StatusOr<Imported> ReadText(const std::string& bytes) {
  return TestUpload().File("f.json", bytes).FinishAndRead();
}

inline auto Refused(const std::string& text) {
  return Fails(absl::StatusCode::kInvalidArgument, text);
}

}  // namespace maitre
