#include "engine/ingest/json_lines.h"

#include <simdjson.h>

#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/import_limits.h"
#include "engine/ingest/line_reader.h"

namespace maitre {
namespace {

namespace dom = simdjson::dom;

absl::string_view View(std::string_view text) { return {text.data(), text.size()}; }

constexpr size_t kEscapeSize = 6;  // A backslash, "u" and four hex digits.

// The UTF-16 code unit of the escape at `at`, if it is of that kind.
std::optional<unsigned> CodeUnitAt(const std::string& json, size_t at) {
  if (at + kEscapeSize > json.size() || json[at] != '\\' || json[at + 1] != 'u') return {};
  unsigned unit = 0;
  const char* end = json.data() + at + kEscapeSize;
  if (std::from_chars(json.data() + at + 2, end, unit, 16).ptr != end) return {};
  return unit;
}

bool IsHighSurrogate(unsigned unit) { return (unit & 0xFC00) == 0xD800; }
bool IsLowSurrogate(unsigned unit) { return (unit & 0xFC00) == 0xDC00; }

// simdjson refuses half of a surrogate pair, and PostgreSQL a NUL.
void ReplaceUnstorableEscapes(std::string& json) {
  for (size_t at = json.find('\\'); at != std::string::npos; at = json.find('\\', at + 2)) {
    const std::optional<unsigned> unit = CodeUnitAt(json, at);
    if (!unit) continue;
    if (IsHighSurrogate(*unit) && IsLowSurrogate(CodeUnitAt(json, at + kEscapeSize).value_or(0))) {
      at += kEscapeSize;
    } else if (*unit == 0 || IsHighSurrogate(*unit) || IsLowSurrogate(*unit)) {
      json.replace(at + 2, 4, "fffd");
    }
  }
}

// Appends the text of a value that is not a list or object. 7.0 gives "7", as the id 7 does.
absl::Status AppendScalar(dom::element value, std::string& text) {
  switch (value.type()) {
    case dom::element_type::STRING:
      text += value.get_string().value_unsafe();
      break;
    case dom::element_type::INT64:
      absl::StrAppend(&text, value.get_int64().value_unsafe());
      break;
    case dom::element_type::UINT64:
      absl::StrAppend(&text, value.get_uint64().value_unsafe());
      break;
    case dom::element_type::DOUBLE: {
      const double number = value.get_double().value_unsafe();
      if (std::abs(number) >= 0x1p53) {
        return BadInput("the number ", number, " has lost digits; write long ids in quotes");
      }
      char digits[32];
      const auto format =
          number == std::trunc(number) ? std::chars_format::fixed : std::chars_format::general;
      text.append(digits, std::to_chars(digits, std::end(digits), number, format).ptr);
      break;
    }
    case dom::element_type::BOOL:
      text += value.get_bool().value_unsafe() ? "true" : "false";
      break;
    case dom::element_type::NULL_VALUE:
      break;
    case dom::element_type::ARRAY:
    case dom::element_type::OBJECT:
      return BadInput("expected text, not ", Quoted(simdjson::minify(value)));
  }
  return absl::OkStatus();
}

absl::Status AddList(dom::element value, std::vector<std::string>& items) {
  dom::array list;
  if (value.get(list)) return BadInput("expected a list, not ", Quoted(simdjson::minify(value)));
  for (const dom::element element : list) {
    std::string item;
    RETURN_IF_ERROR(AppendScalar(element, item));
    if (!item.empty()) items.push_back(std::move(item));
  }
  return absl::OkStatus();
}

// Adds "Monday 11:00-22:00" for "11:00-22:00", {"open": "11:00", "close": "22:00"} or a list of
// either.
absl::Status AddShifts(absl::string_view day, dom::element value, std::vector<std::string>& items) {
  if (dom::array shifts; !value.get(shifts)) {
    for (const dom::element shift : shifts) RETURN_IF_ERROR(AddShifts(day, shift, items));
    return absl::OkStatus();
  }
  std::string& entry = items.emplace_back(absl::StrCat(day, " "));
  dom::object times;
  if (value.get(times)) return AppendScalar(value, entry);
  if (times.size() == 0) return absl::OkStatus();

  std::string_view opens;
  std::string_view closes;
  if (times.at_key_case_insensitive("open").get(opens) ||
      times.at_key_case_insensitive("close").get(closes)) {
    return BadInput(Quoted(day), " needs \"open\" and \"close\" times, such as \"11:00\"");
  }
  absl::StrAppend(&entry, View(opens), "-", View(closes));
  return absl::OkStatus();
}

absl::Status FillCell(Field field, dom::element value, Cell& cell) {
  if (!value.is_array() && !value.is_object()) return AppendScalar(value, cell.text);
  std::vector<std::string>& items = cell.items.emplace();
  if (dom::object days; field == Field::kHours && !value.get(days)) {
    for (const auto [day, shifts] : days) RETURN_IF_ERROR(AddShifts(View(day), shifts, items));
  } else if (field == Field::kHours || field == Field::kCategories) {
    return AddList(value, items);
  }
  return absl::OkStatus();
}

absl::Status ParseError(simdjson::error_code error, absl::string_view json) {
  if (error == simdjson::UTF8_ERROR) {
    return BadInput("the text is not UTF-8; save the file as UTF-8, or convert it with iconv");
  }
  if (error == simdjson::NUMBER_ERROR) {
    return BadInput("a number is malformed or too large; write long ids in quotes");
  }
  if (error == simdjson::DEPTH_ERROR) {
    return BadInput("the JSON is nested deeper than the limit of ", kMaxJsonDepth, " levels");
  }
  if (!absl::EndsWith(absl::StripSuffix(json, ","), "}")) {
    return BadInput("the record is cut off, or runs over several lines; ",
                    "each line must hold one whole JSON object, as `jq -c .` writes them");
  }
  return BadInput(
      "the line is not one valid JSON object; look for a stray comma, quote or control character, "
      "NaN or Infinity in place of null, or records with no line feed between them");
}

// `json` must be followed by SIMDJSON_PADDING readable bytes.
absl::Status ParseRow(dom::parser& parser, absl::string_view json, Row& row) {
  dom::element record;
  const simdjson::error_code error =
      parser.parse(json.data(), json.size(), /*realloc_if_needed=*/false).get(record);
  if (error != simdjson::UTF8_ERROR && json.front() != '{') {
    return BadInput(json.front() == '['
                        ? "JSON arrays are not read; convert to JSON Lines with `jq -c '.[]'`"
                        : "not a JSON object; only JSON Lines is read, so convert CSV or other "
                          "formats to one JSON object on each line");
  }
  if (error) return ParseError(error, json);

  row.Clear();
  const dom::object fields = record.get_object().value_unsafe();
  for (const auto [key, value] : fields) {
    const Field field = FieldNamed(View(key));
    Cell& cell = row.Add(field);
    if (field != Field::kOther) RETURN_IF_ERROR(At(View(key), FillCell(field, value, cell)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadJsonLines(ByteSource& source, RowReader& rows) {
  dom::parser parser;
  if (parser.allocate(dom::MINIMAL_DOCUMENT_CAPACITY, kMaxJsonDepth)) {
    return absl::ResourceExhaustedError("the server is out of memory");
  }
  LineReader lines(source);
  std::string line;
  Row row;
  while (true) {
    ASSIGN_OR_RETURN(const bool more, lines.Next(line));
    if (!more) return absl::OkStatus();
    ReplaceUnstorableEscapes(line);
    line.append(simdjson::SIMDJSON_PADDING, ' ');
    const absl::string_view padded = absl::StripPrefix(line, "\uFEFF");
    const absl::string_view json =
        absl::StripAsciiWhitespace(padded.substr(0, padded.size() - simdjson::SIMDJSON_PADDING));
    if (json.empty()) continue;
    if (const absl::Status status = ParseRow(parser, json, row); !status.ok()) {
      return At(absl::StrCat("line ", lines.line_number()), status);
    }
    RETURN_IF_ERROR(rows.Add(row, lines.line_number()));
  }
}

}  // namespace maitre
