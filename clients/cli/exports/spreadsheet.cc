#include "clients/cli/exports/spreadsheet.h"

#include <csv.h>

#include <algorithm>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "clients/cli/failure.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

// Text that seems to have a guard already gets another, so that removing one is always right.
absl::string_view Bare(absl::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of("' ")));
}

// A spreadsheet that is set to another separator than the file's starts a new cell after either of
// these, even inside quotation marks. Tabs and line breaks do not survive Printable.
bool IsSeparator(char each) { return each == ';' || each == ','; }

bool IsFormula(absl::string_view text) {
  const size_t first = text.find_first_not_of("'\" ");
  return first != absl::string_view::npos && absl::StrContains("=+-@", text[first]);
}

// A short whole number comes through unharmed.
bool IsRewritten(absl::string_view text) {
  constexpr size_t kMostDigits = 11;
  text = Bare(text);
  if (text.empty() || !absl::ascii_isdigit(text.front())) return false;
  if (std::ranges::all_of(text, absl::ascii_isdigit)) {
    return text.size() > kMostDigits || (text.size() > 1 && text.front() == '0');
  }
  return text.find_first_not_of("0123456789eE+-/:.") == absl::string_view::npos;
}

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

std::string Guarded(absl::string_view text) {
  const std::string printable = Printable(text);
  std::string guarded;
  for (size_t at = 0; at < printable.size(); ++at) {
    const bool starts_cell = at == 0 || IsSeparator(printable[at - 1]);
    if (starts_cell && IsFormula(absl::string_view(printable).substr(at))) guarded += '\'';
    guarded += printable[at];
  }
  return guarded;
}

std::string Verbatim(const std::string& text) { return IsRewritten(text) ? "'" + text : text; }

std::string Unguarded(absl::string_view cell) {
  std::string text;
  for (size_t at = 0; at < cell.size(); ++at) {
    const bool starts_cell = at == 0 || IsSeparator(cell[at - 1]);
    const bool is_guard = starts_cell && cell[at] == '\'' &&
                          (IsFormula(cell.substr(at)) || (at == 0 && IsRewritten(cell)));
    if (!is_guard) text += cell[at];
  }
  return text;
}

std::string CsvLine(const std::vector<std::string>& cells) {
  const auto append = [](std::string* line, const std::string& text) {
    const std::string cell = Guarded(text);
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
