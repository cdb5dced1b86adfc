// Finds the records in UTF-8 text that holds JSON objects.
#pragma once

#include "absl/status/status.h"
#include "engine/ingest/files/byte_source.h"
#include "engine/ingest/rows/record_reader.h"

namespace maitre {

// Reads one object from each line, so a broken object affects only its own line. A line may be
// blank, or begin with a byte-order mark, as in files that were joined.
absl::Status ReadJsonLines(ByteSource& source, RecordReader& records);

// Reads objects that are in arrays or follow one another, with any line breaks. Only one is in
// memory at a time. That holds too for a long list of records in a wrapper, such as GeoJSON's.
absl::Status ReadJsonObjects(ByteSource& source, RecordReader& records);

// GeoJSON text sequences (RFC 8142) have this before each record.
inline constexpr char kRecordSeparator = '\x1E';

}  // namespace maitre
