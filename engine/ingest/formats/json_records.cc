#include "engine/ingest/formats/json_records.h"

#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/decoded_text.h"
#include "engine/ingest/files/line_reader.h"
#include "engine/ingest/formats/json_parser.h"
#include "engine/ingest/import_limits.h"

namespace maitre {
namespace {

class Records {
 public:
  Records(FieldNames& names, RowReader& rows) : names_(names), rows_(rows) {}

  absl::Status Add(std::string& json, int64_t line) {
    const absl::Status parsed = parser_.ParseRow(json, names_, row_);
    // An event with no time may have one under an unknown name, so the unread keys of the first
    // such event are reported.
    if (parsed.ok() && IsEvent(row_) && !row_.Has(Field::kEventTime) &&
        !std::exchange(had_undated_event_, true))
      rows_.LeaveUnread(parser_.UnreadKeys());
    return parsed.ok() ? rows_.Add(row_, line) : rows_.RecordOutcome(parsed, line);
  }

 private:
  FieldNames& names_;
  RowReader& rows_;
  JsonParser parser_;
  Row row_;
  bool had_undated_event_ = false;
};

// Follows strings and braces far enough to see where an object ends. simdjson does the rest, but
// cannot itself stream an array.
class ObjectSplitter {
 public:
  ObjectSplitter(FieldNames& names, RowReader& rows) : rows_(rows), records_(names, rows) {}

  absl::Status Take(absl::string_view bytes) {
    size_t start = 0;
    for (size_t at = 0; at < bytes.size(); ++at) {
      line_ += bytes[at] == '\n';
      if (depth_ == 0) {
        RETURN_IF_ERROR(TakeBetween(bytes[at]));
        start = at;
      } else if (EndsObject(bytes[at])) {
        RETURN_IF_ERROR(Keep(bytes.substr(start, at + 1 - start)));
        RETURN_IF_ERROR(records_.Add(object_, first_line_));
        object_.clear();
      }
    }
    return depth_ > 0 ? Keep(bytes.substr(start)) : absl::OkStatus();
  }

  absl::Status Finish() {
    if (depth_ == 0 && !in_array_) return absl::OkStatus();
    return rows_.RecordOutcome(BadInput("the JSON is cut off before its end"),
                               depth_ > 0 ? first_line_ : line_);
  }

 private:
  absl::Status TakeBetween(char byte) {
    if (byte == '{') {
      depth_ = 1;
      first_line_ = line_;
    } else if (byte == (in_array_ ? ']' : '[')) {
      in_array_ = !in_array_;
    } else if (byte != ',' && !absl::ascii_isspace(byte)) {
      return BadInput("line ", line_, ": expected a JSON object, not ", Quoted({&byte, 1}));
    }
    return absl::OkStatus();
  }

  bool EndsObject(char byte) {
    if (std::exchange(escaped_, false)) return false;
    if (byte == '"') in_string_ = !in_string_;
    if (in_string_) {
      escaped_ = byte == '\\';
      return false;
    }
    depth_ += (byte == '{') - (byte == '}');
    return depth_ == 0;
  }

  absl::Status Keep(absl::string_view bytes) {
    absl::StrAppend(&object_, bytes);
    if (object_.size() <= kMaxRecordBytes) return absl::OkStatus();
    return BadInput("line ", first_line_, ": the record is longer than the limit of ",
                    kMaxRecordBytes >> 20, " MB; records must not be wrapped in another object");
  }

  RowReader& rows_;
  Records records_;
  std::string object_;
  int64_t line_ = 1;
  int64_t first_line_ = 1;
  int depth_ = 0;
  bool in_array_ = false;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace

absl::Status ReadJsonLines(ByteSource& source, FieldNames& names, RowReader& rows) {
  Records records(names, rows);
  LineReader lines(source);
  std::string line;
  while (true) {
    ASSIGN_OR_RETURN(const bool more, lines.Next(line));
    if (!more) return absl::OkStatus();
    if (line.starts_with(kByteOrderMark)) line.erase(0, sizeof(kByteOrderMark) - 1);
    if (absl::StripLeadingAsciiWhitespace(line).empty()) continue;
    RETURN_IF_ERROR(records.Add(line, lines.line_number()));
  }
}

absl::Status ReadJsonObjects(ByteSource& source, FieldNames& names, RowReader& rows) {
  ObjectSplitter splitter(names, rows);
  while (true) {
    ASSIGN_OR_RETURN(const absl::string_view bytes, source.Read());
    if (bytes.empty()) return splitter.Finish();
    RETURN_IF_ERROR(splitter.Take(bytes));
  }
}

}  // namespace maitre
