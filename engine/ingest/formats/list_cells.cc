#include "engine/ingest/formats/list_cells.h"

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "engine/ingest/bad_input.h"

namespace maitre {
namespace {

// Moves the quoted string at the front of `text` to `json`, in double quotes.
void MoveString(absl::string_view& text, std::string& json) {
  const absl::string_view quote = text.substr(0, 1);
  text.remove_prefix(1);
  json += '"';
  while (!text.empty()) {
    if (absl::ConsumePrefix(&text, quote)) {
      json += '"';
      return;
    }
    if (absl::ConsumePrefix(&text, "\\'")) {
      json += '\'';
    } else if (absl::ConsumePrefix(&text, "\\x")) {
      json += "\\u00";
    } else if (absl::ConsumePrefix(&text, "\"")) {
      json += "\\\"";
    } else {
      const absl::string_view next = text.substr(0, text.front() == '\\' ? 2 : 1);
      absl::StrAppend(&json, next);
      text.remove_prefix(next.size());
    }
  }
}

// Converts a list or dict, as Python prints it, to JSON. Text that is already JSON is unchanged.
std::string PythonToJson(absl::string_view text) {
  std::string json;
  while (!text.empty()) {
    if (absl::StartsWith(text, "u'") || absl::StartsWith(text, "u\"")) text.remove_prefix(1);
    if (text.front() == '\'' || text.front() == '"') {
      MoveString(text, json);
    } else if (absl::ConsumePrefix(&text, "None")) {
      json += "null";
    } else {
      json += text.front();
      text.remove_prefix(1);
    }
  }
  return json;
}

// Converts a PostgreSQL array to JSON. `text` is the part between the braces.
std::string PostgresToJson(absl::string_view text) {
  std::string json = "[";
  while (!(text = absl::StripLeadingAsciiWhitespace(text)).empty()) {
    if (text.front() == '"') {
      MoveString(text, json);
    } else if (absl::ConsumePrefix(&text, ",")) {
      json += ',';
    } else {
      const absl::string_view word = text.substr(0, text.find(','));
      absl::StrAppend(&json, "\"", word == "NULL" ? "" : absl::StripAsciiWhitespace(word), "\"");
      text.remove_prefix(word.size());
    }
  }
  return json + "]";
}

}  // namespace

absl::StatusOr<Cell> UnpackList(const Row& row, Field field, JsonParser& json) {
  if (row[field].items) return row[field];
  ASSIGN_OR_RETURN(const absl::string_view text, row.Word(field));
  const bool braces = absl::StartsWith(text, "{");
  if (!braces && !absl::StartsWith(text, "[")) return Cell{std::string(text)};

  Cell cell;
  bool parsed = false;
  if (!braces || field == Field::kHours) {
    ASSIGN_OR_RETURN(parsed, json.ParseCell(PythonToJson(text), field, cell));
  }
  if (!parsed && braces && absl::EndsWith(text, "}")) {
    ASSIGN_OR_RETURN(parsed,
                     json.ParseCell(PostgresToJson(text.substr(1, text.size() - 2)), field, cell));
  }
  if (parsed) return cell;
  return BadInput(NameOf(field), " ", Quoted(text),
                  " is not a list as JSON, Python or PostgreSQL writes one");
}

}  // namespace maitre
