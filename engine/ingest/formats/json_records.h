// Finds the records in UTF-8 text that holds JSON objects.
#pragma once

#include "absl/status/status.h"
#include "engine/ingest/files/byte_source.h"
#include "engine/ingest/rows/row_reader.h"

namespace maitre {

// Reads one object from each line, so a broken object affects only its own line. A line may be
// blank, or begin with a byte-order mark, as in files that were joined.
absl::Status ReadJsonLines(ByteSource& source, FieldNames& names, RowReader& rows);

// Reads objects that are in an array or follow one another, with any line breaks. Only one is in
// memory at a time.
absl::Status ReadJsonObjects(ByteSource& source, FieldNames& names, RowReader& rows);

}  // namespace maitre
