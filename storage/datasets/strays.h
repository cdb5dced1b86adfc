#pragma once

#include "absl/status/statusor.h"
#include "engine/records/stray_counts.h"
#include "storage/datasets/datasets.h"

namespace maitre::storage {

// Scans the reviews and events. NOT_FOUND if the revision does not exist, or no longer does.
absl::StatusOr<StrayCounts> CountStrays(Database& database, DatasetRevision at);

}  // namespace maitre::storage
