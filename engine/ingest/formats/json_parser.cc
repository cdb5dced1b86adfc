#include "engine/ingest/formats/json_parser.h"

#include <simdjson.h>

#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/decoded_text.h"
#include "engine/ingest/import_limits.h"

namespace maitre {
namespace {

namespace dom = simdjson::dom;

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

void AppendNumber(double number, std::string& text) {
  // A larger number may have lost digits. It keeps its exponent, by which an id is known as
  // rounded.
  const bool whole = number == std::trunc(number) && std::abs(number) < 0x1p53;
  const auto format = whole                     ? std::chars_format::fixed
                      : std::abs(number) > 1e15 ? std::chars_format::scientific
                                                : std::chars_format::general;
  char digits[32];
  text.append(digits, std::to_chars(digits, std::end(digits), number, format).ptr);
}

// Returns false if that takes more values than there is `room` for.
bool Copy(dom::element element, Node& value, size_t& room) {
  value.type = Node::Type::kText;
  value.text.clear();
  size_t count = 0;
  const auto add_part = [&](std::string_view name, dom::element part) {
    if (room-- == 0) return false;
    if (count == value.parts.size()) value.parts.emplace_back();
    Node& added = value.parts[count++];
    if (added.name != name) added.name = name;
    return Copy(part, added, room);
  };
  switch (element.type()) {
    case dom::element_type::STRING:
      value.text = element.get_string().value_unsafe();
      break;
    case dom::element_type::INT64:
      absl::StrAppend(&value.text, element.get_int64().value_unsafe());
      break;
    case dom::element_type::UINT64:
      absl::StrAppend(&value.text, element.get_uint64().value_unsafe());
      break;
    case dom::element_type::DOUBLE:
      AppendNumber(element.get_double().value_unsafe(), value.text);
      break;
    case dom::element_type::BOOL:
      value.text = element.get_bool().value_unsafe() ? "true" : "false";
      break;
    case dom::element_type::ARRAY:
      value.type = Node::Type::kList;
      for (const dom::element item : dom::array(element)) {
        if (!add_part("", item)) return false;
      }
      break;
    case dom::element_type::OBJECT:
      value.type = Node::Type::kObject;
      for (const auto [key, member] : dom::object(element)) {
        if (!add_part(key, member)) return false;
      }
      break;
    default:
      break;
  }
  value.parts.resize(count);
  return true;
}

absl::Status ParseError(simdjson::error_code error, absl::string_view json) {
  if (error == simdjson::UTF8_ERROR) return NotUtf8();
  if (!absl::StartsWith(absl::StripLeadingAsciiWhitespace(json), "{")) {
    return BadInput("the line is not a JSON object");
  }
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
  dom::parser parser;
  size_t held_bytes = 0;
};

JsonParser::JsonParser() : state_(std::make_unique<State>()) {
  if (state_->parser.allocate(dom::MINIMAL_DOCUMENT_CAPACITY, kMaxJsonDepth)) {
    throw std::bad_alloc();
  }
}

JsonParser::~JsonParser() = default;

absl::Status JsonParser::Parse(std::string& json, Node& value) {
  ReplaceUnstorableEscapes(json);
  const size_t size = json.size();
  json.append(simdjson::SIMDJSON_PADDING, ' ');
  dom::element root;
  const auto parse = [&] {
    return state_->parser.parse(json.data(), size, /*realloc_if_needed=*/false).get(root);
  };
  simdjson::error_code error = parse();
  if (error && ReplaceNans(json)) error = parse();
  if (error) return ParseError(error, json);
  // Each part keeps the largest buffer that it has needed, so all are let go now and then.
  state_->held_bytes += size;
  if (state_->held_bytes > kMaxRecordBytes) {
    value = {};
    state_->held_bytes = size;
  }
  if (size_t room = kMaxJsonValues; Copy(root, value, room)) return absl::OkStatus();
  return BadInput("the record has more than the limit of ", kMaxJsonValues, " values");
}

bool IsUtf8(absl::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

}  // namespace maitre
