#pragma once

#include <cstdio>

#include "absl/status/status.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// Runs the SQL that `pg_restore --file=-` prints, until `script` ends. It leaves out the timeouts
// that this PostgreSQL is too old to know, on which pg_restore itself would fail. A script that is
// cut short may run without an error, so commit only if pg_restore has succeeded.
//
// The script changes settings for the whole session, so use a Database of its own.
absl::Status RunRestoreScript(Transaction& transaction, std::FILE* script);

}  // namespace maitre::storage
