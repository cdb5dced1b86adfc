// The most that an import takes. Each is far above what real exports hold, and docs/data.md states
// them all.
#pragma once

#include <cstddef>
#include <cstdint>

namespace maitre {

// Yelp's longest records are check-ins, of about 1 MB.
inline constexpr size_t kMaxRecordBytes = 16 << 20;
inline constexpr size_t kMaxJsonDepth = 100;
inline constexpr size_t kMaxJsonValues = 1'000'000;  // In one record. Each takes 100 bytes.
inline constexpr int kMaxWrapperDepth = 3;     // As in {"data": {"search": {"businesses": [...]}}}.
inline constexpr size_t kMaxColumns = 16'384;  // As in a spreadsheet.
// How much of a text is searched for the header of a table.
inline constexpr size_t kMaxHeadBytes = 64 << 10;
// These two let any stored record travel in a gRPC message.
inline constexpr size_t kMaxReviewTextBytes = 1 << 20;
inline constexpr size_t kMaxBusinessBytes = 64 << 10;
// A longer value is prose, and no attribute. The last is for all that one record gives.
inline constexpr size_t kMaxAttributeNameBytes = 128;
inline constexpr size_t kMaxAttributeValueBytes = 1000;
inline constexpr size_t kMaxAttributesBytes = 16 << 10;
// Ids are indexed, and an index entry must fit in a third of a database page.
inline constexpr size_t kMaxIdBytes = 256;

// What is held in memory: all businesses, and records whose dates wait for a day-month order.
inline constexpr size_t kMaxGatheredBytes = 1 << 30;
inline constexpr size_t kMaxWaitingBytes = 64 << 20;
inline constexpr size_t kMaxMapNodes = 10'000'000;  // In one file. Each takes up to 60 bytes.

inline constexpr int kMaxWindowLog = 27;  // 128 MB, which `zstd --long` uses; `xz -9` uses half.
inline constexpr int kMaxContainerDepth = 6;
// Reviews shrink about 3 to 10 times. Small uploads may expand by any factor.
inline constexpr int64_t kMaxExpansion = 200;
inline constexpr int64_t kFreeExpansionBytes = 256 << 20;
inline constexpr int kMaxFiles = 10'000;
inline constexpr int kMaxArchivedFiles = 1'000'000;  // Yelp's photos are 200,000.
inline constexpr size_t kMaxFileNameBytes = 1024;
inline constexpr int kMaxOptionValues = 1000;  // The length of any option that is a list.
inline constexpr size_t kMaxLayoutsBytes = 64 << 10;

}  // namespace maitre
