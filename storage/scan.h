// Reading a whole table takes a core of PostgreSQL's and half of one here, while the others wait.
// So several connections each read a stretch of it, as one transaction sees it.
#pragma once

#include <cstddef>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "storage/database.h"

namespace maitre::storage {

// Reads the rows for which `stretch`, a condition on their ctid, holds. Calls may overlap.
using ReadStretch = absl::FunctionRef<absl::Status(Transaction&, const std::string& stretch)>;

// Reads each row of a table once, on up to database.bulk_connections(). It ends the transaction,
// which must be one that only reads, and which reads whatever the other connections cannot.
absl::Status Scan(Database& database, Transaction transaction, const std::string& table,
                  ReadStretch read);

}  // namespace maitre::storage
