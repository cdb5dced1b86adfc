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
#include "api/cell_guard.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/decoded_text.h"
#include "engine/ingest/files/line_reader.h"
#include "engine/ingest/files/sheet_text.h"
#include "engine/ingest/formats/csv_parser.h"
#include "engine/ingest/import_limits.h"
#include "engine/ingest/rows/event_columns.h"

namespace maitre {
namespace {

using enum Field;

bool IsBlank(absl::string_view cell) { return absl::StripAsciiWhitespace(cell).empty(); }

// How many cells there are up to the last that is not blank.
size_t Width(absl::Span<const std::string> cells) {
  return cells.rend() - std::find_if_not(cells.rbegin(), cells.rend(), IsBlank);
}

// Returns how many known fields a line names, or 0 if it cannot be a header. A header names a
// business id or a user id, or both of an event's ids.
int CountFields(absl::string_view line, CsvParser& parser, FieldNames& names) {
  parser.Reset();
  if (line.empty() || !parser.Take(line).ok()) return 0;
  int count = 0;
  bool has_id = false;
  bool has_event_user = false;
  bool has_event_business = false;
  for (const std::string& cell : parser.cells()) {
    const Field field = names.Find(cell);
    const Field in_event = EventFieldOf(FoldName(cell));
    count += field < kIgnored || in_event != kOther;
    has_event_user |= in_event == kEventUserId || in_event == kAnonymousId;
    has_event_business |= in_event == kBusinessId;
    has_id |= field == kBusinessId || field == kUserId;
  }
  return has_id || (has_event_user && has_event_business) ? count : 0;
}

// Whether a space follows each delimiter, and precedes none.
bool IsPadded(absl::string_view header, char delimiter) {
  for (size_t at = 0; at < header.size(); ++at) {
    if (header[at] != delimiter) continue;
    if (header.substr(at + 1, 1) != " " || (at > 0 && header[at - 1] == ' ')) return false;
  }
  return true;
}

// Yelp's tips have the columns that reviews with likes have, but the text before the business.
bool MayBeReviewsWithLikes(absl::Span<const Field> fields, const Row& named) {
  return !named.HasAny({kTipMark, kIgnored}) &&
         std::ranges::find(fields, kBusinessId) < std::ranges::find(fields, kText);
}

// The field of each column. Tells `rows` of the columns that will not be read.
absl::StatusOr<std::vector<Field>> ReadHeader(absl::Span<const std::string> cells,
                                              FieldNames& names, RowReader& rows) {
  const std::vector<absl::string_view> columns(cells.begin(), cells.end());
  std::vector<Field> fields;
  RETURN_IF_ERROR(names.Resolve(columns, fields));
  Row named;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (IsRead(fields[i]) && named.Has(fields[i])) {
      return BadInput("two columns give ", NameOf(fields[i]), "; rename or remove one");
    }
    named.Add(fields[i]).text = cells[i];
  }
  if (named.Has(kVerdict) && !named.HasAny({kReviewId, kUserId, kStars})) {
    return BadInput("this is the sheet of an audit, as it has a verdict column; record its ",
                    "verdicts with `maitre audit import`");
  }
  ASSIGN_OR_RETURN(const RecordKind kind, KindOf(named));
  if (kind.other == "tip" && MayBeReviewsWithLikes(fields, named)) {
    return BadInput("these may be reviews or Yelp's tips, which have the same columns; for ",
                    "reviews rename the likes column, and for tips leave the file out");
  }
  std::vector<absl::string_view> unread;
  for (size_t i = 0; i < fields.size() && kind.other.empty(); ++i) {
    if (!kind.Reads(fields[i]) && !IsBlank(columns[i])) unread.push_back(columns[i]);
  }
  rows.LeaveUnread(unread);
  return fields;
}

// pandas writes the id 12 as 12.0 in a column that has gaps, as a log's columns of ids do.
void DropPointZero(std::string& id) {
  if (id.size() > 2 && id.ends_with(".0") && id.find_first_not_of("0123456789") == id.size() - 2)
    id.resize(id.size() - 2);
}

class TableReader {
 public:
  TableReader(ByteSource& source, TableLayout layout, RowReader& rows)
      : lines_(source),
        parser_(layout.delimiter, layout.padded),
        rows_(rows),
        may_be_unquoted_(layout.delimiter == '\t') {}

  absl::Status Read(int64_t header_line, FieldNames& names) {
    for (std::string title; lines_.line_number() + 1 < header_line;) {
      RETURN_IF_ERROR(lines_.Next(title).status());
    }
    RETURN_IF_ERROR(NextRecord().status());
    const std::string place = absl::StrCat("line ", header_line);
    RETURN_IF_ERROR(At(place, record_error_));
    header_.assign(parser_.cells().begin(), parser_.cells().begin() + Width(parser_.cells()));
    header_size_ = parser_.cells().size();
    absl::StatusOr<std::vector<Field>> fields = ReadHeader(header_, names, rows_);
    RETURN_IF_ERROR(At(place, fields.status()));
    fields_ = *std::move(fields);
    holds_events_ =
        std::ranges::count(fields_, kEventUserId) + std::ranges::count(fields_, kAnonymousId) > 0;

    while (true) {
      ASSIGN_OR_RETURN(const bool more, NextRecord());
      if (!more) return absl::OkStatus();
      if (may_be_unquoted_ && ShowsQuotesAreText()) return ReadUnquoted();
      const int64_t line = record_.front().number;
      RETURN_IF_ERROR(record_error_.ok() ? AddRow(parser_.cells(), line)
                                         : rows_.RecordOutcome(record_error_, line));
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
    const absl::Status filled = Fill(cells, width);
    return filled.ok() ? rows_.Add(row_, line) : rows_.RecordOutcome(filled, line);
  }

  absl::Status Fill(absl::Span<std::string> cells, size_t width) {
    if (cells.size() < header_.size() || width > header_size_) {
      return BadInput("the header has ", header_.size(), " cells, and this row ", cells.size(),
                      "; it is cut off, or a cell with a delimiter or line break lacks quotes");
    }
    row_.Clear();
    for (size_t column = 0; column < fields_.size(); ++column) {
      std::string& text = row_.Add(fields_[column]).text;
      if (IsLookalike(fields_[column])) text = header_[column];
      if (!IsRead(fields_[column])) continue;
      text.swap(cells[column]);
      if (!IsUtf8(text)) return WhyUnreadable(text);
      ReplaceNuls(text);
      if (fields_[column] == kText) continue;
      if (IsNullMarker(absl::StripAsciiWhitespace(text))) text.clear();
      RemoveLeadingGuard(text);
      // In a list such as ['a','-b'], the apostrophe is a quotation mark.
      if (fields_[column] != kCategories) RemoveInnerGuards(text);
      if (holds_events_ && (fields_[column] == kEventUserId || fields_[column] == kBusinessId))
        DropPointZero(text);
    }
    return absl::OkStatus();
  }

  LineReader lines_;
  CsvParser parser_;
  RowReader& rows_;
  bool may_be_unquoted_;
  std::vector<std::string> header_;
  size_t header_size_ = 0;  // Unlike header_, it counts unnamed columns at the end.
  std::vector<Field> fields_;
  bool holds_events_ = false;
  std::vector<Line> record_;
  absl::Status record_error_;
  std::deque<Line> lines_to_reread_;
  int64_t read_again_until_ = 0;
  Row row_;
};

}  // namespace

std::optional<TableLayout> FindTable(absl::string_view head, FieldNames& names) {
  constexpr char kDelimiters[] = {',', ';', '\t'};
  CsvParser parsers[] = {{kDelimiters[0], true}, {kDelimiters[1], true}, {kDelimiters[2], true}};
  const std::string text = absl::StrReplaceAll(head, {{"\r\n", "\n"}, {"\r", "\n"}});
  TableLayout layout;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++layout.header_line;
    int most = 0;
    for (size_t i = 0; i < std::size(kDelimiters); ++i) {
      if (const int count = CountFields(line, parsers[i], names); count > most) {
        most = count;
        layout.delimiter = kDelimiters[i];
      }
    }
    if (most > 0) {
      layout.padded = IsPadded(line, layout.delimiter);
      return layout;
    }
  }
  return std::nullopt;
}

absl::Status ReadTable(ByteSource& source, TableLayout layout, FieldNames& names, RowReader& rows) {
  return TableReader(source, layout, rows).Read(layout.header_line, names);
}

}  // namespace maitre
