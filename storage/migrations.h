#pragma once

#include "absl/status/status.h"
#include "storage/database.h"

namespace maitre::storage {

// Creates the schema "maitre" and applies the files of migrations/ that it lacks, all or none.
// Servers that start together take turns. FAILED_PRECONDITION if the schema is newer than this
// build.
absl::Status Migrate(Database& database);

}  // namespace maitre::storage
