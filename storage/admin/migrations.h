#pragma once

#include "absl/status/status.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// Creates the schema "maitre" and applies the files of migrations/ that it lacks, all or none.
// Servers that start together take turns. FAILED_PRECONDITION if the schema is newer than this
// build, or if the database's encoding is not UTF8.
absl::Status Migrate(Database& database);

// Creates the empty schema unless it exists. FAILED_PRECONDITION if the encoding is not UTF8.
absl::Status CreateSchema(Transaction& transaction);

}  // namespace maitre::storage
