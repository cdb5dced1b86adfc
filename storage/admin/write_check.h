#pragma once

#include "absl/status/status.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// Commits a tiny durable write, as any other write would, and checks that the role still has its
// rights on every table. It leaves no row behind, and servers that do it at once do not wait for
// each other.
absl::Status CheckWriting(Database& database);

}  // namespace maitre::storage
