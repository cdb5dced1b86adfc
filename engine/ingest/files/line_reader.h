#pragma once

#include <cstdint>
#include <string>

#include "engine/ingest/files/byte_source.h"

namespace maitre {

// Splits bytes after each LF, CRLF or lone CR. The last line need not end in one. In a sheet, a
// line is a whole row, with any line breaks that its cells have.
class LineReader {
 public:
  explicit LineReader(ByteSource& source) : source_(source), is_sheet_(source.is_sheet()) {}

  // Puts the next line in `line`, with its ending. False at the end. A line of more than
  // kMaxRecordBytes is INVALID_ARGUMENT as soon as that many have arrived.
  absl::StatusOr<bool> Next(std::string& line);

  // The number of the line that was last read, counting from 1.
  int64_t line_number() const { return line_number_; }

 private:
  // Moves bytes to `line`, up to and including the next CR or LF.
  void TakeInto(std::string& line);

  ByteSource& source_;
  bool is_sheet_;
  absl::string_view unread_;
  size_t bytes_without_lf_ = 0;  // This many bytes at the start of `unread_` hold no LF.
  int64_t line_number_ = 0;
};

}  // namespace maitre
