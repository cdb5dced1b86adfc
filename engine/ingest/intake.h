#pragma once

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "engine/records/record_sink.h"
#include "engine/records/sha256.h"
#include "maitre/v1/dataset.pb.h"

namespace maitre {

// The gate that every record passes, whether it was read from a file or sent ready-made: it checks
// the record, gives it its stored form and hands it to the sink. A bad one is INVALID_ARGUMENT.
//
// A review with no id gets a key from a hash of its fields and the number of times that those have
// occurred before. Use one Intake for each file: then true repeats within a file all stay, and
// the same file read again gives the same keys. This takes about 16 bytes for each such review.
class Intake {
 public:
  // Both must outlive this. Oddities are counted in `summary`.
  Intake(RecordSink& sink, v1::ImportSummary& summary) : sink_(sink), summary_(summary) {}

  absl::Status Add(v1::Business business);
  absl::Status Add(v1::Review review);
  // Its key is its review_id, or empty. Its strings are UTF-8 with no NUL.
  absl::Status Add(Review review);

 private:
  std::string StandInKey(const Review& review);

  RecordSink& sink_;
  v1::ImportSummary& summary_;
  Sha256 sha_;
  absl::flat_hash_set<uint64_t> seen_;
  absl::flat_hash_map<uint64_t, int64_t> repeats_;  // Apart from `seen_`, as they are rare.
};

}  // namespace maitre
