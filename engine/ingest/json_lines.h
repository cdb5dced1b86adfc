#pragma once

#include "absl/status/status.h"
#include "engine/ingest/byte_source.h"
#include "engine/ingest/row_reader.h"

namespace maitre {

// Reads UTF-8 text with one JSON object on each line. Byte-order marks, carriage returns and blank
// lines are allowed. An escaped NUL or half of a surrogate pair becomes U+FFFD.
absl::Status ReadJsonLines(ByteSource& source, RowReader& rows);

}  // namespace maitre
