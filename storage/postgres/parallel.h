// PostgreSQL gives each connection one core, so bulk reads and writes use several connections.
#pragma once

#include <cstddef>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// Runs work(transaction, part) once for each part. This thread works in `own`, and other threads in
// the transactions that `join` gives. If `join` fails, there is one thread fewer. Each transaction
// commits when no part is left, so a failure may leave some parts done.
absl::Status RunInParallel(const Database& database, size_t parts, Transaction own,
                           absl::FunctionRef<absl::StatusOr<Transaction>()> join,
                           absl::FunctionRef<absl::Status(Transaction&, size_t part)> work);

// Reads the rows in a range of a table's pages, which is given as an SQL condition on their ctid.
// It is called from several threads at once.
using ReadRange = absl::FunctionRef<absl::Status(Transaction&, const std::string& range)>;

// Reads each row of a table once, as `transaction` sees it, on up to database.bulk_connections().
// The transaction must be read-only, and this ends it.
absl::Status Scan(Database& database, Transaction transaction, const std::string& table,
                  ReadRange read);

}  // namespace maitre::storage
