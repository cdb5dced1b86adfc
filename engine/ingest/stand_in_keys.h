#pragma once

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "engine/records/event.h"
#include "engine/records/review.h"
#include "engine/records/sha256.h"

namespace maitre {

// Keys for reviews and events that have no id, from a hash of their fields and the number of times
// that those have occurred before. Use one for each file: then true repeats within a file all stay,
// and the same file read again gives the same keys. This takes about 16 bytes for each such record.
class StandInKeys {
 public:
  std::string Next(const Review& review);
  std::string Next(const Event& event);

 private:
  // The key of the fields that `sha_` has taken.
  std::string Finish();

  Sha256 sha_;
  absl::flat_hash_set<uint64_t> seen_;
  absl::flat_hash_map<uint64_t, int64_t>
      repeats_;  // Kept apart from `seen_`, because repeats are rare.
};

// A key of the same form that no other record has.
std::string RandomKey();

}  // namespace maitre
