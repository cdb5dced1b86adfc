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

// Whether JSON begins as an array of objects, or as an object laid out on several lines.
bool IsMultilineJson(absl::string_view start) {
  const absl::string_view rest = absl::ClippedSubstr(start, 1);
  const absl::string_view next = absl::StripLeadingAsciiWhitespace(rest);
  if (absl::StartsWith(start, "[")) return next.empty() || next[0] == '{' || next[0] == ']';
  return absl::StartsWith(start, "{") && absl::StartsWith(next, "\"") &&
         absl::StrContains(rest.substr(0, rest.size() - next.size()), '\n');
}

absl::Status NoRecords(absl::string_view start) {
  const absl::string_view line = start.substr(0, start.find_first_of("\r\n"));
  if (!IsUtf8(line) || absl::StrContains(line, '\0')) return At("line 1", NotUtf8());
  return BadInput("it is neither JSON nor a table with a business_id column, and begins ",
                  Quoted(line), "; if that column has another name, give it as ",
                  "--column business_id=NAME");
}

}  // namespace

absl::Status ReadTextRecords(ByteSource& utf8, FieldNames& names, RowReader& rows) {
  PeekingSource text(utf8);
  ASSIGN_OR_RETURN(absl::string_view head, text.Peek(kMaxHeadBytes));
  if (absl::StartsWith(head, kByteOrderMark)) text.Skip(sizeof(kByteOrderMark) - 1);
  ASSIGN_OR_RETURN(head, text.Peek(kMaxHeadBytes));
  head = head.substr(0, kMaxHeadBytes);
  const absl::string_view start = absl::StripLeadingAsciiWhitespace(head);

  if (absl::StrContains(start.substr(0, 2), '\0')) return NoRecords(start);  // Probably UTF-16.
  if (IsMultilineJson(start)) {
    RETURN_IF_ERROR(ReadJsonObjects(text, names, rows));
  } else if (const auto table =
                 absl::StartsWith(start, "{") ? std::nullopt : FindTable(head, names)) {
    RETURN_IF_ERROR(ReadTable(text, *table, names, rows));
  } else if (start.empty() || start[0] == '{' || absl::StrContains(start, "\n{\"")) {
    RETURN_IF_ERROR(ReadJsonLines(text, names, rows));
  } else {
    return NoRecords(start);
  }
  return absl::OkStatus();
}

}  // namespace maitre
