// An audit as a CSV file, which people fill in with what they found.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "maitre/v1/audit.pb.h"

namespace maitre::cli {

// The header begins with a byte-order mark, which tells Excel that the file is UTF-8.
std::string SheetHeader();
std::string SheetLine(const v1::AuditFinding& finding, int rank);

// The rows that have a verdict. Columns are found by name, and only those that are needed must be
// UTF-8. Throws a Failure that names the bad rows as "NAME:LINE".
std::vector<v1::HoursCheck> ReadSheet(absl::string_view text, const std::string& name);

}  // namespace maitre::cli
