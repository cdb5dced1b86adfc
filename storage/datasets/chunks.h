#pragma once

#include <cstddef>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "engine/records/snapshot.h"
#include "storage/datasets/datasets.h"

namespace maitre::storage {

using TakeChunk =
    absl::FunctionRef<absl::Status(absl::Span<const std::string> ids, const Snapshot& snapshot)>;

// Passes `take` the businesses with these ids, in order and `size` at a time, until it fails.
// Unknown ids are left out of a snapshot. With `ahead`, spare connections load the next few chunks
// meanwhile. Do not set it when quoting reviews, because a slow client could be sent erased ones.
absl::Status LoadInChunks(Database& database, DatasetRevision at,
                          absl::Span<const std::string> business_ids, size_t size, bool ahead,
                          TakeChunk take);

}  // namespace maitre::storage
