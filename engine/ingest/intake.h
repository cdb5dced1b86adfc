#pragma once

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "engine/ingest/gathered_businesses.h"
#include "engine/ingest/import_report.h"
#include "engine/records/record_sink.h"
#include "engine/records/sha256.h"
#include "maitre/v1/dataset.pb.h"

namespace maitre {

// Keys for reviews that have no id, from a hash of their fields and the number of times that those
// have occurred before. Use one for each file: then true repeats within a file all stay, and the
// same file read again gives the same keys. This takes about 16 bytes for each such review.
class StandInKeys {
 public:
  std::string Next(const Review& review);

 private:
  Sha256 sha_;
  absl::flat_hash_set<uint64_t> seen_;
  absl::flat_hash_map<uint64_t, int64_t> repeats_;  // Apart from `seen_`, as they are rare.
};

// The gate that every record of an import passes, whether it was read from a file or sent
// ready-made: it checks the record, gives it its stored form and hands it to the sink. A bad one is
// INVALID_ARGUMENT.
class Intake {
 public:
  // All three must outlive this.
  Intake(const v1::ImportDatasetRequest::Start& options, RecordSink& sink, ImportReport& report)
      : options_(options), sink_(sink), report_(report) {}

  // The stars, from 1 to 5, of a rating on the import's scale.
  absl::StatusOr<float> ToStars(float rating) const;

  absl::Status Add(BusinessPart part);
  // Its `stars` are still on the import's scale.
  absl::Status Add(v1::Review review, StandInKeys& keys);
  // Its key is its review_id, or empty. Its strings are UTF-8 with no NUL.
  absl::Status Add(Review review, FieldSet given, StandInKeys& keys);

  // Hands over the businesses, which have waited in case more parts of them would come.
  absl::Status Finish();

 private:
  const v1::ImportDatasetRequest::Start& options_;
  RecordSink& sink_;
  ImportReport& report_;
  GatheredBusinesses businesses_;
};

// Makes each NUL, which PostgreSQL cannot store, U+FFFD.
void ReplaceNuls(std::string& text);

}  // namespace maitre
