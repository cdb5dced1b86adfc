// The most that an import takes. Each is far above what real exports hold, and docs/data.md states
// them all.
#pragma once

#include <cstddef>

namespace maitre {

// Yelp's longest lines are check-in records of about 1 MB.
inline constexpr size_t kMaxLineBytes = 16 << 20;
inline constexpr size_t kMaxJsonDepth = 100;
// These two let any stored record travel in a gRPC message.
inline constexpr size_t kMaxReviewTextBytes = 1 << 20;
inline constexpr size_t kMaxBusinessBytes = 64 << 10;
// Ids are indexed, and an index entry must fit in a third of a database page.
inline constexpr size_t kMaxIdBytes = 256;

inline constexpr int kMaxZstdWindowLog = 27;  // 128 MB, which `zstd --long` uses.
inline constexpr int kMaxContainerDepth = 3;
inline constexpr int kMaxFiles = 10'000;
inline constexpr size_t kMaxFileNameBytes = 1024;

}  // namespace maitre
