#pragma once

#include <cstdint>
#include <string>

#include "engine/ingest/byte_source.h"

namespace maitre {

// Splits bytes at line feeds. The last line need not end in one.
class LineReader {
 public:
  explicit LineReader(ByteSource& source) : source_(source) {}

  // Puts the next line in `line`, without its line feed. False at the end. A line of more than
  // kMaxLineBytes is INVALID_ARGUMENT as soon as that many have arrived.
  absl::StatusOr<bool> Next(std::string& line);

  // Of the line last read, from 1.
  int64_t line_number() const { return line_number_; }

 private:
  ByteSource& source_;
  absl::string_view unread_;
  int64_t line_number_ = 0;
};

}  // namespace maitre
