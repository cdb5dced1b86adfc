#pragma once

#include <bitset>

#include "absl/status/status.h"
#include "engine/records/event.h"
#include "engine/records/review.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

// Some fields of a v1::Business, v1::Review or v1::Event, by their numbers.
using FieldSet = std::bitset<32>;
inline constexpr FieldSet kAllFields(~0U);

// A bit of a business's FieldSet that is no field's number, and that kAllFields has. It says that
// the record is the business's whole entry, and no side table or review that only mentions it. Its
// attributes then replace all the stored ones, and a snapshot that has such a record holds
// businesses. Otherwise attributes are merged by name, and an empty value removes its name.
inline constexpr size_t kWholeEntry = 0;

// Takes the checked records of an import. Ids and keys may repeat, and reviews may come before
// their businesses. An error ends the import.
class RecordSink {
 public:
  virtual ~RecordSink() = default;

  // `given` are the fields that the source has a column for. The others are empty, and keep any
  // values that are stored.
  absl::Status Add(const v1::Business& business, FieldSet given = kAllFields) {
    return AddBusiness(business, given);
  }
  // The bytes of a review or an event last only for the call.
  absl::Status Add(const Review& review, FieldSet given = kAllFields) {
    return AddReview(review, given);
  }
  absl::Status Add(const Event& event, FieldSet given = kAllFields) {
    return AddEvent(event, given);
  }

 private:
  virtual absl::Status AddBusiness(const v1::Business& business, FieldSet given) = 0;
  virtual absl::Status AddReview(const Review& review, FieldSet given) = 0;
  virtual absl::Status AddEvent(const Event& event, FieldSet given) = 0;
};

}  // namespace maitre
