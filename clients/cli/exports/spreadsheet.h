// CSV that is safe to open in a spreadsheet, and CSV as a spreadsheet saves it.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace maitre::cli {

// One line of CSV. Each cell is made printable, and its formulas are guarded (api/cell_guard.h).
std::string CsvLine(const std::vector<std::string>& cells);

struct CsvRow {
  int line = 0;  // The line on which the row begins, counted from 1.
  std::vector<std::string> cells;
};

// The rows of a file, without empty lines or the spaces around cells. Throws a Failure that starts
// with "NAME:LINE" if the quoting is broken.
std::vector<CsvRow> ParseCsv(absl::string_view text, char separator, absl::string_view name);

}  // namespace maitre::cli
