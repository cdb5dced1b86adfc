// CSV that is safe to open in a spreadsheet, and CSV as a spreadsheet saves it.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace maitre::cli {

// Printable text, with an apostrophe wherever a spreadsheet could otherwise find a formula: at the
// start, and after a semicolon or comma.
std::string Guarded(absl::string_view text);

// With an apostrophe in front if a spreadsheet would otherwise rewrite it as a number or date, as
// it does "007", "1E5", "3-4" or twenty digits.
std::string Verbatim(const std::string& text);

// The text that those two were given, whether or not the spreadsheet kept the apostrophe.
std::string Unguarded(absl::string_view cell);

// One line. Every cell is guarded.
std::string CsvLine(const std::vector<std::string>& cells);

struct CsvRow {
  int line = 0;  // On which it begins, from 1.
  std::vector<std::string> cells;
};

// The rows of a file, less empty lines and the spaces around cells. Throws a Failure that starts
// with "NAME:LINE" if the quoting is broken.
std::vector<CsvRow> ParseCsv(absl::string_view text, char separator, absl::string_view name);

}  // namespace maitre::cli
