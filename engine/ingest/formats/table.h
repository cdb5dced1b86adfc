// Tables in UTF-8 text: CSV as RFC 4180 has it, with commas, semicolons or tabs.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "engine/ingest/files/byte_source.h"
#include "engine/ingest/rows/record_reader.h"

namespace maitre {

struct TableDialect {
  int64_t header_line = 0;  // Counted from 1. Titles and empty rows may come before it.
  int field_count = 0;      // How many fields the header names.
  char delimiter = ',';
  bool padded = false;  // Whether a space follows each delimiter, as in "a, b, c", and is dropped.
};

// Finds the header in the start of a text: the first line with a cell that names an id.
std::optional<TableDialect> FindTable(absl::string_view head, const Layouts& layouts);

// Empty rows and repeats of the header are left out. Any other row must be as wide as the header,
// as one that is not has lost its end or its quotes.
absl::Status ReadTable(ByteSource& source, TableDialect dialect, RecordReader& records);

}  // namespace maitre
