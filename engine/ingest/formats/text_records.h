#pragma once

#include "absl/status/status.h"
#include "engine/ingest/files/byte_source.h"
#include "engine/ingest/rows/record_reader.h"

namespace maitre {

// Reads the records of a text, which its start shows to be JSON or a table.
absl::Status ReadTextRecords(ByteSource& utf8, RecordReader& records);

}  // namespace maitre
