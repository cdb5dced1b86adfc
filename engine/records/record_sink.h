#pragma once

#include "absl/status/status.h"
#include "engine/records/review.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

// Takes the checked records of an import, in the order in which they were read. Ids and keys may
// repeat, and reviews may come before their businesses. An error ends the import.
class RecordSink {
 public:
  virtual ~RecordSink() = default;

  virtual absl::Status Add(const v1::Business& business) = 0;
  // The review's bytes last only for the call.
  virtual absl::Status Add(const Review& review) = 0;
};

}  // namespace maitre
