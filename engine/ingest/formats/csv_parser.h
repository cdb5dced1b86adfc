#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

struct csv_parser;

namespace maitre {

// Splits one record at a time into cells. A quote within a cell that does not
// begin with one is text, as in `a 12" pizza`.
class CsvParser {
 public:
  // If `padded`, spaces around a cell, outside any quotes, are dropped.
  CsvParser(char delimiter, bool padded);
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser();

  // Parses one line. Returns true if that ends the record, and false if a quote is still open.
  // Bad quoting or too many cells are INVALID_ARGUMENT.
  absl::StatusOr<bool> Take(absl::string_view line);

  // The record's cells so far.
  absl::Span<std::string> cells() { return {cells_.data(), count_}; }

  // Begins the next record.
  void Reset();

 private:
  size_t Parse(absl::string_view bytes, unsigned char options);

  std::unique_ptr<csv_parser> parser_;
  std::vector<std::string>
      cells_;  // Only the first `count_` are in use; the rest are spare buffers.
  size_t count_ = 0;
};

}  // namespace maitre
