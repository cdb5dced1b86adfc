#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "engine/ingest/files/byte_source.h"

namespace maitre {

// Whether a file in a zip is named like a part of an Office document. Any XML counts, as an import
// reads no other.
bool IsOfficePart(absl::string_view name);

// Called for each sheet, with the kinds of thing in it that were passed over, such as "hidden
// sheet" or "pivot table", and the CSV of the rest, which may be empty. The name may be any bytes.
using ReadSheet = absl::FunctionRef<absl::Status(
    absl::string_view name, const std::vector<std::string>& passed_over, ByteSource& csv)>;

// Streams the sheets of an XLSX workbook, in order. A child process does the parsing, so a workbook
// that is damaged or too large is INVALID_ARGUMENT, even if it crashes the parser. `most_bytes`
// can lower the limit on its unpacked size.
absl::Status ReadWorkbook(ByteSource& zip, int64_t most_bytes, ReadSheet read);

}  // namespace maitre
