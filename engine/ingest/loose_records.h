// Records that are sent with a prediction request, and are not stored.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/records/snapshot.h"

namespace maitre {

// The records are all in memory at once. These limits allow about 40,000 reviews of usual length,
// and 20 MB of answers.
inline constexpr int64_t kMostLooseBytes = 32 << 20;
inline constexpr int kMostLooseRestaurants = 10'000;
// Only reviews with almost no text can reach this limit. Each still takes about 300 bytes.
inline constexpr int kMostLooseReviews = 500'000;

// A piece of a file in any format that an import reads. It may be cut anywhere. Consecutive pieces
// with the same name make up one file.
struct FilePiece {
  std::string file;
  std::string bytes;
};

// The restaurants in some files, just as an import would store them. `next` puts the next piece in
// its argument, or gives false at the end.
absl::StatusOr<Snapshot> ReadLooseRecords(const std::function<bool(FilePiece&)>& next);

}  // namespace maitre
