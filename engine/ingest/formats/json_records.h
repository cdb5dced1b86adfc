// Finds the records in UTF-8 text that holds JSON objects.
#pragma once

#include "absl/status/status.h"
#include "engine/ingest/files/byte_source.h"
#include "engine/ingest/rows/row_reader.h"

namespace maitre {

// One object on each line, so a broken one costs only its line. A line may be blank, or begin with
// a byte-order mark, as in files that were joined.
absl::Status ReadJsonLines(ByteSource& source, FieldNames& names, RowReader& rows);

// Objects in an array, or one after another, laid out in any way. Only one is in memory at a time.
absl::Status ReadJsonObjects(ByteSource& source, FieldNames& names, RowReader& rows);

}  // namespace maitre
