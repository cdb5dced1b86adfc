#include "clients/cli/exports/spreadsheet.h"

#include <csv.h>

#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "api/cell_guard.h"
#include "clients/cli/failure.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

// Gathers what libcsv reports.
struct Rows {
  static void EndCell(void* bytes, size_t size, void* self) {
    const absl::string_view cell(static_cast<const char*>(bytes), size);
    static_cast<Rows*>(self)->open.cells.emplace_back(absl::StripAsciiWhitespace(cell));
  }
  static void EndRow(int, void* self) {
    Rows& rows = *static_cast<Rows*>(self);
    if (!rows.open.cells.empty()) rows.done.push_back(std::move(rows.open));
    rows.open = {.line = rows.line + 1};
  }

  int line = 0;
  CsvRow open = {.line = 1};
  std::vector<CsvRow> done;
};

}  // namespace

std::string CsvLine(const std::vector<std::string>& cells) {
  const auto append = [](std::string* line, const std::string& text) {
    const std::string cell = GuardFormulas(Printable(text));
    const bool plain = cell.find_first_of(",;\" ") == std::string::npos;
    *line += plain ? cell : absl::StrCat("\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}), "\"");
  };
  return absl::StrJoin(cells, ",", append) + "\n";
}

std::vector<CsvRow> ParseCsv(absl::string_view text, char separator, absl::string_view name) {
  csv_parser parser;
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);

  Rows rows;
  const auto broken = [&] {
    return Failure(ExitCode::kBadInput,
                   absl::StrCat(name, ":", rows.open.line,
                                ": a quotation mark is out of place; save the sheet again as CSV"));
  };
  for (const absl::string_view part : absl::StrSplit(text, '\n')) {
    ++rows.line;
    const std::string line = absl::StrCat(part, "\n");
    if (csv_parse(&parser, line.data(), line.size(), Rows::EndCell, Rows::EndRow, &rows) <
        line.size()) {
      throw broken();
    }
  }
  if (csv_fini(&parser, Rows::EndCell, Rows::EndRow, &rows) != 0) throw broken();
  return std::move(rows.done);
}

}  // namespace maitre::cli
