// Records that come with a question, and are not stored.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/records/snapshot.h"

namespace maitre {

// All of them are in memory at once. These hold some 40,000 reviews, and 20 MB of answers.
inline constexpr int64_t kMostLooseBytes = 32 << 20;
inline constexpr int kMostLooseRestaurants = 10'000;
// Only rows with next to no text come so far, and each takes some 300 bytes all the same.
inline constexpr int kMostLooseReviews = 500'000;

// A stretch of a file that an import could read, cut anywhere. Neighbours with one name make up one
// file.
struct FilePiece {
  std::string file;
  std::string bytes;
};

// The restaurants in some files, just as an import would store them. `next` puts the next piece in
// its argument, or gives false at the end.
absl::StatusOr<Snapshot> ReadLooseRecords(const std::function<bool(FilePiece&)>& next);

}  // namespace maitre
