#include "engine/ingest/formats/text_records.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/decoded_text.h"
#include "engine/ingest/formats/json_parser.h"
#include "engine/ingest/formats/json_records.h"
#include "engine/ingest/formats/table.h"
#include "engine/ingest/import_limits.h"

namespace maitre {
namespace {

// Whether a text begins as JSON whose objects are not each on a line of their own.
bool IsMultilineJson(absl::string_view start) {
  const absl::string_view next = absl::StripLeadingAsciiWhitespace(absl::ClippedSubstr(start, 1));
  if (absl::StartsWith(start, "[")) {
    const size_t inner = next.find_first_not_of("[ \t\r\n");
    return inner == absl::string_view::npos || next[inner] == '{' || next[inner] == ']';
  }
  if (!start.empty() && start.front() == kRecordSeparator) return true;
  if (!absl::StartsWith(start, "{") || !absl::StartsWith(next, "\"")) return false;
  // A first line that has not ended in all this text may be a whole file of GeoJSON.
  const size_t end = start.find_first_of("\r\n");
  if (end == absl::string_view::npos) return start.size() > kMaxHeadBytes / 2;
  const absl::string_view line = absl::StripTrailingAsciiWhitespace(start.substr(0, end));
  return absl::StrContains("{[,", line.back());
}

absl::Status NoRecords(absl::string_view start) {
  const absl::string_view line = start.substr(0, start.find_first_of("\r\n"));
  if (!IsUtf8(line) || absl::StrContains(line, '\0')) return At("line 1", NotUtf8());
  return BadInput("it is neither JSON nor a table with a business_id column, and begins ",
                  Quoted(line), "; if that column has another name, or a name or link can serve ",
                  "as the id, give it as --column business_id=NAME");
}

}  // namespace

absl::Status ReadTextRecords(ByteSource& utf8, RecordReader& records) {
  PeekingSource text(utf8);
  ASSIGN_OR_RETURN(absl::string_view head, text.Peek(kMaxHeadBytes));
  if (absl::StartsWith(head, kByteOrderMark)) text.Skip(sizeof(kByteOrderMark) - 1);
  ASSIGN_OR_RETURN(head, text.Peek(kMaxHeadBytes));
  head = head.substr(0, kMaxHeadBytes);
  const absl::string_view start = absl::StripLeadingAsciiWhitespace(head);

  if (absl::StrContains(start.substr(0, 2), '\0')) return NoRecords(start);  // Probably UTF-16.
  if (IsMultilineJson(start)) {
    RETURN_IF_ERROR(ReadJsonObjects(text, records));
  } else if (const auto table =
                 absl::StartsWith(start, "{") ? std::nullopt : FindTable(head, records.layouts())) {
    RETURN_IF_ERROR(ReadTable(text, *table, records));
  } else if (start.empty() || start[0] == '{' || absl::StrContains(start, "\n{\"")) {
    RETURN_IF_ERROR(ReadJsonLines(text, records));
  } else {
    return NoRecords(start);
  }
  return absl::OkStatus();
}

}  // namespace maitre
