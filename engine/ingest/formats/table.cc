#include "engine/ingest/formats/table.h"

#include <algorithm>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/decoded_text.h"
#include "engine/ingest/files/line_reader.h"
#include "engine/ingest/formats/csv_parser.h"
#include "engine/ingest/import_limits.h"
#include "engine/ingest/rows/table_rows.h"

namespace maitre {
namespace {

bool IsBlank(absl::string_view cell) { return absl::StripAsciiWhitespace(cell).empty(); }

// How many cells there are up to the last that is not blank.
size_t Width(absl::Span<const std::string> cells) {
  return cells.rend() - std::find_if_not(cells.rbegin(), cells.rend(), IsBlank);
}

// Returns how many fields a line names, or 0 if it cannot be a header.
int CountFields(absl::string_view line, CsvParser& parser, const Layouts& layouts) {
  parser.Reset();
  if (line.empty() || !parser.Take(line).ok()) return 0;
  return layouts.CountFields(Columns({parser.cells().begin(), parser.cells().end()}));
}

// Whether a space follows each delimiter, and precedes none.
bool IsPadded(absl::string_view header, char delimiter) {
  for (size_t at = 0; at < header.size(); ++at) {
    if (header[at] != delimiter) continue;
    if (header.substr(at + 1, 1) != " " || (at > 0 && header[at - 1] == ' ')) return false;
  }
  return true;
}

class TableReader {
 public:
  TableReader(ByteSource& source, TableDialect dialect, RecordReader& records)
      : lines_(source),
        parser_(dialect.delimiter, dialect.padded),
        records_(records),
        may_be_unquoted_(dialect.delimiter == '\t') {}

  absl::Status Read(int64_t header_line) {
    for (std::string title; lines_.line_number() + 1 < header_line;) {
      RETURN_IF_ERROR(lines_.Next(title).status());
    }
    RETURN_IF_ERROR(NextRecord().status());
    const std::string position = absl::StrCat("line ", header_line);
    RETURN_IF_ERROR(At(position, record_error_));
    header_.assign(parser_.cells().begin(), parser_.cells().begin() + Width(parser_.cells()));
    header_size_ = parser_.cells().size();
    std::vector<std::string> names = header_;
    for (std::string& name : names) ReplaceNuls(name);
    ASSIGN_OR_RETURN(Shape shape, records_.ReadHeader(std::move(names), {header_line}));
    rows_.emplace(std::move(shape), records_);

    while (true) {
      ASSIGN_OR_RETURN(const bool more, NextRecord());
      if (!more) return absl::OkStatus();
      if (may_be_unquoted_ && ShowsQuotesAreText()) return ReadUnquoted();
      const int64_t line = record_.front().number;
      RETURN_IF_ERROR(record_error_.ok() ? AddRow(parser_.cells(), line)
                                         : records_.RecordOutcome(record_error_, {line}));
      if (!record_error_.ok()) ReadLaterLinesAgain();
    }
  }

 private:
  struct Line {
    std::string text;
    int64_t number = 0;
  };

  absl::StatusOr<bool> NextLine(Line& line) {
    if (!lines_to_reread_.empty()) {
      line = std::move(lines_to_reread_.front());
      lines_to_reread_.pop_front();
      return true;
    }
    line.number = lines_.line_number() + 1;
    return lines_.Next(line.text);
  }

  // Reads a record's lines into `record_`, and its cells into the parser, or else sets
  // `record_error_`.
  absl::StatusOr<bool> NextRecord() {
    parser_.Reset();
    record_.clear();
    for (size_t bytes = 0; bytes <= kMaxRecordBytes;) {
      Line line;
      ASSIGN_OR_RETURN(const bool more, NextLine(line));
      if (!more) {
        record_error_ = BadInput("the record is cut off, or a quote in it is never closed");
        return !record_.empty();
      }
      absl::string_view text = record_.emplace_back(std::move(line)).text;
      bytes += sizeof(Line) + text.size();
      if (record_.size() == 1 && text != kByteOrderMark) absl::ConsumePrefix(&text, kByteOrderMark);
      const absl::StatusOr<bool> ended = parser_.Take(text);
      record_error_ = ended.status();
      if (ended.value_or(true)) return true;
    }
    record_error_ = BadInput("the record is longer than the limit of ", kMaxRecordBytes >> 20,
                             " MB; look for a quote that is never closed");
    return true;
  }

  // Many programs write tab-separated files without quoting, so a quote in them is plain text. This
  // returns true if the current record proves that: its first line has a full row of tabs, and
  // parsing its quotes either failed or swallowed other full rows. A record that needed its quotes
  // proves the opposite, and ends the checking.
  bool ShowsQuotesAreText() {
    const auto is_row = [&](const Line& line) {
      return std::ranges::count(line.text, '\t') + 1 == std::ssize(header_);
    };
    const Line& first = record_.front();
    if (!record_error_.ok()) {
      // A last line with an open quote and no ending has been cut off.
      return is_row(first) && (first.text.ends_with('\n') || first.text.ends_with('\r') ||
                               std::ranges::count(first.text, '"') % 2 == 0);
    }
    if (record_.size() > 1 && std::ranges::all_of(record_, is_row)) return true;
    may_be_unquoted_ = record_.size() == 1 && !absl::StrContains(first.text, "\"\"");
    return false;
  }

  // Reads from the current record to the end, with a row for each line.
  absl::Status ReadUnquoted() {
    lines_to_reread_.insert(lines_to_reread_.begin(), record_.begin(), record_.end());
    for (Line line;;) {
      ASSIGN_OR_RETURN(const bool more, NextLine(line));
      if (!more) return absl::OkStatus();
      const absl::string_view text = absl::StripSuffix(absl::StripSuffix(line.text, "\n"), "\r");
      std::vector<std::string> cells = absl::StrSplit(text, absl::MaxSplits('\t', kMaxColumns));
      RETURN_IF_ERROR(AddRow(absl::MakeSpan(cells), line.number));
    }
  }

  // A quote that is never closed swallows the good rows after it, so this queues all but the first
  // line of a bad record to be read again. No line is read a third time.
  void ReadLaterLinesAgain() {
    if (record_.front().number <= read_again_until_) return;
    read_again_until_ = record_.back().number;
    lines_to_reread_.assign(record_.begin() + 1, record_.end());
  }

  absl::Status AddRow(absl::Span<std::string> cells, int64_t line) {
    const size_t width = Width(cells);
    if (width == 0 || std::ranges::equal(cells.first(width), header_)) return absl::OkStatus();
    if (cells.size() >= header_.size() && width <= header_size_) return rows_->Add(cells, {line});
    return records_.RecordOutcome(
        BadInput("the header has ", header_.size(), " cells, and this row ", cells.size(),
                 "; it is cut off, or a cell with a delimiter or line break lacks quotes"),
        {line});
  }

  LineReader lines_;
  CsvParser parser_;
  RecordReader& records_;
  bool may_be_unquoted_;
  std::vector<std::string> header_;
  size_t header_size_ = 0;  // Unlike header_, it counts unnamed columns at the end.
  std::optional<TableRows> rows_;
  std::vector<Line> record_;
  absl::Status record_error_;
  std::deque<Line> lines_to_reread_;
  int64_t read_again_until_ = 0;
};

}  // namespace

std::optional<TableDialect> FindTable(absl::string_view head, const Layouts& layouts) {
  constexpr char kDelimiters[] = {',', ';', '\t'};
  CsvParser parsers[] = {{kDelimiters[0], true}, {kDelimiters[1], true}, {kDelimiters[2], true}};
  const std::string text = absl::StrReplaceAll(head, {{"\r\n", "\n"}, {"\r", "\n"}});
  TableDialect dialect;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++dialect.header_line;
    int most = 0;
    for (size_t i = 0; i < std::size(kDelimiters); ++i) {
      if (const int count = CountFields(line, parsers[i], layouts); count > most) {
        most = count;
        dialect.delimiter = kDelimiters[i];
      }
    }
    if (most > 0) {
      dialect.field_count = most;
      dialect.padded = IsPadded(line, dialect.delimiter);
      return dialect;
    }
  }
  return std::nullopt;
}

absl::Status ReadTable(ByteSource& source, TableDialect dialect, RecordReader& records) {
  return TableReader(source, dialect, records).Read(dialect.header_line);
}

}  // namespace maitre
