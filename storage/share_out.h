// PostgreSQL gives a connection one core. Bulk reads and writes are shared out among several.
#pragma once

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "storage/database.h"

namespace maitre::storage {

// Runs work(transaction, part) once for each part: on this thread in `own`, and on others in the
// transactions that `join` gives. If that fails, the rest do its share. Each transaction commits
// when no part is left, so a failure may leave some parts done.
absl::Status ShareOut(const Database& database, size_t parts, Transaction own,
                      absl::FunctionRef<absl::StatusOr<Transaction>()> join,
                      absl::FunctionRef<absl::Status(Transaction&, size_t part)> work);

}  // namespace maitre::storage
