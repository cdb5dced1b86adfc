#include "engine/ingest/formats/json_parser.h"

#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/decoded_text.h"
#include "engine/ingest/import_limits.h"

namespace maitre {
namespace {

namespace dom = simdjson::dom;

absl::string_view View(std::string_view text) { return {text.data(), text.size()}; }

constexpr size_t kEscapeSize = 6;  // A backslash, "u" and four hex digits.

// The UTF-16 code unit of the \u escape at `at`, or nullopt if there is no such escape.
std::optional<unsigned> CodeUnitAt(const std::string& json, size_t at) {
  if (at + kEscapeSize > json.size() || json[at] != '\\' || json[at + 1] != 'u') return {};
  unsigned unit = 0;
  const char* end = json.data() + at + kEscapeSize;
  if (std::from_chars(json.data() + at + 2, end, unit, 16).ptr != end) return {};
  return unit;
}

bool IsHighSurrogate(unsigned unit) { return (unit & 0xFC00) == 0xD800; }
bool IsLowSurrogate(unsigned unit) { return (unit & 0xFC00) == 0xDC00; }

// Replaces lone surrogates, which simdjson refuses, and NULs, which PostgreSQL refuses, by U+FFFD.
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

// Python writes a missing number as NaN, which is not JSON. This makes each an empty string, and
// returns whether there was any.
bool ReplaceNans(std::string& json) {
  bool replaced = false;
  bool in_string = false;
  for (size_t at = 0; at < json.size(); at += json[at] == '\\' ? 2 : 1) {
    if (json[at] == '"') in_string = !in_string;
    if (!in_string && json.compare(at, 3, "NaN") == 0) {
      json.replace(at, 3, " \"\"");
      replaced = true;
    }
  }
  return replaced;
}

// Appends the text of a value that is not a list or object. The number 7.0 gives "7", so that it
// matches the id 7.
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
    default:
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

// The text under the first of these keys that an object has.
std::optional<absl::string_view> TextAt(dom::object object,
                                        std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (std::string_view text; !object.at_key_case_insensitive(key).get(text)) return View(text);
  }
  return std::nullopt;
}

// Adds "Monday 11:00-22:00" for "11:00-22:00", {"open": "11:00", "close": "22:00"} or a list of
// either. With no `day`, the value names its own.
absl::Status AddShifts(absl::string_view day, dom::element value, std::vector<std::string>& items) {
  if (dom::array shifts; !value.get(shifts)) {
    for (const dom::element shift : shifts) RETURN_IF_ERROR(AddShifts(day, shift, items));
    return absl::OkStatus();
  }
  std::string times;
  if (dom::object shift; value.get(shift)) {
    RETURN_IF_ERROR(AppendScalar(value, times));
  } else if (shift.size() > 0) {
    const std::optional<absl::string_view> opens = TextAt(shift, {"open", "opens"});
    const std::optional<absl::string_view> closes = TextAt(shift, {"close", "closes"});
    day = TextAt(shift, {"day"}).value_or(day);
    if (!opens || !closes) {
      return BadInput(Quoted(day), " needs \"open\" and \"close\" times, such as \"11:00\"");
    }
    times = absl::StrCat(*opens, "-", *closes);
  }
  constexpr size_t kLongestDay = 16;  // Keeps a long key from being copied for each shift.
  if (!times.empty()) items.push_back(absl::StrCat(day.substr(0, kLongestDay), " ", times));
  return absl::OkStatus();
}

absl::Status FillCell(Field field, dom::element value, Cell& cell) {
  if (!value.is_array() && !value.is_object()) return AppendScalar(value, cell.text);
  std::vector<std::string>& items = cell.items.emplace();
  if (field == Field::kCategories || field == Field::kUnknownDays) return AddList(value, items);
  if (field != Field::kHours) return absl::OkStatus();
  dom::object days;
  if (value.get(days)) return AddShifts("", value, items);
  for (const auto [day, shifts] : days) RETURN_IF_ERROR(AddShifts(View(day), shifts, items));
  return absl::OkStatus();
}

absl::Status NotAnObject() { return BadInput("the line is not a JSON object"); }

absl::Status ParseError(simdjson::error_code error, absl::string_view json) {
  if (error == simdjson::UTF8_ERROR) return NotUtf8();
  if (!absl::StartsWith(absl::StripLeadingAsciiWhitespace(json), "{")) return NotAnObject();
  // Newer versions of simdjson have a code of their own for big integers.
  if (error == simdjson::NUMBER_ERROR ||
      absl::StartsWith(simdjson::error_message(error), "BIGINT")) {
    return BadInput("a number is malformed or too large; write long ids in quotes");
  }
  if (error == simdjson::DEPTH_ERROR) {
    return BadInput("the JSON is nested deeper than the limit of ", kMaxJsonDepth, " levels");
  }
  if (!absl::EndsWith(absl::StripSuffix(absl::StripTrailingAsciiWhitespace(json), ","), "}")) {
    return BadInput("the record is cut off, or runs over several lines; ",
                    "each line must hold one whole JSON object, as `jq -c .` writes them");
  }
  return BadInput(
      "the line is not one valid JSON object; look for a stray comma, quote or control character, "
      "Infinity in place of null, or records with no line feed between them");
}

}  // namespace

struct JsonParser::State {
  // The result is valid until the next call.
  simdjson::simdjson_result<dom::element> Parse(std::string& json) {
    ReplaceUnstorableEscapes(json);
    const size_t size = json.size();
    json.append(simdjson::SIMDJSON_PADDING, ' ');
    const auto parse = [&] { return parser.parse(json.data(), size, /*realloc_if_needed=*/false); };
    const simdjson::simdjson_result<dom::element> result = parse();
    return result.error() && ReplaceNans(json) ? parse() : result;
  }

  // Sets `keys` and `values`. It flattens an object of properties, because analytics tools put an
  // event's business there.
  void ListMembers(dom::object record) {
    keys.clear();
    values.clear();
    nested_keys.clear();
    for (const auto [key, value] : record) {
      dom::object properties;
      if (value.get(properties) || properties.size() == 0 ||
          (key != "properties" && key != "event_properties")) {
        keys.push_back(View(key));
        values.push_back(value);
        continue;
      }
      for (const auto [name, property] : properties) {
        keys.emplace_back(nested_keys.emplace_back(absl::StrCat(View(key), ".", View(name))));
        values.push_back(property);
      }
    }
  }

  dom::parser parser;
  std::vector<absl::string_view> keys;  // The keys of the current record.
  std::vector<dom::element> values;     // The value of each key.
  std::deque<std::string> nested_keys;  // Owns the flattened keys, such as "properties.item_id".
  std::vector<std::string> resolved;    // The keys last resolved, which most records repeat.
  std::vector<Field> fields;            // The field of each resolved key.
};

JsonParser::JsonParser() : state_(std::make_unique<State>()) {
  if (state_->parser.allocate(dom::MINIMAL_DOCUMENT_CAPACITY, kMaxJsonDepth)) {
    throw std::bad_alloc();
  }
}

JsonParser::~JsonParser() = default;

absl::Status JsonParser::ParseRow(std::string& json, FieldNames& names, Row& row) {
  dom::element record;
  if (const simdjson::error_code error = state_->Parse(json).get(record)) {
    return ParseError(error, json);
  }
  dom::object fields;
  if (record.get(fields)) return NotAnObject();

  state_->ListMembers(fields);
  if (!std::ranges::equal(state_->keys, state_->resolved)) {
    state_->resolved.clear();
    RETURN_IF_ERROR(names.Resolve(state_->keys, state_->fields));
    for (const absl::string_view key : state_->keys) state_->resolved.emplace_back(key);
  }

  row.Clear();
  for (size_t i = 0; i < state_->fields.size(); ++i) {
    const Field field = state_->fields[i];
    Cell& cell = row.Add(field);
    if (IsLookalike(field)) cell.text = state_->resolved[i];
    if (IsRead(field)) RETURN_IF_ERROR(At(NameOf(field), FillCell(field, state_->values[i], cell)));
  }
  return absl::OkStatus();
}

std::vector<absl::string_view> JsonParser::UnreadKeys() const {
  std::vector<absl::string_view> unread;
  for (size_t i = 0; i < state_->fields.size(); ++i) {
    if (!IsRead(state_->fields[i])) unread.emplace_back(state_->resolved[i]);
  }
  return unread;
}

absl::StatusOr<bool> JsonParser::ParseCell(std::string json, Field field, Cell& cell) {
  dom::element value;
  if (state_->Parse(json).get(value)) return false;
  RETURN_IF_ERROR(At(NameOf(field), FillCell(field, value, cell)));
  return true;
}

bool IsUtf8(absl::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

}  // namespace maitre
