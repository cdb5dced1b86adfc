#include "api/json_string.h"

#include <utf8proc.h>

#include <algorithm>

#include "absl/strings/str_format.h"
#include "api/quoted.h"

namespace maitre {
namespace {

bool IsPlainAscii(char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; }

void AppendEscape(utf8proc_int32_t character, std::string& json) {
  if (const int beyond = character - 0x10000; beyond >= 0) {  // Two UTF-16 surrogates.
    absl::StrAppendFormat(&json, "\\u%x\\u%x", 0xD800 + (beyond >> 10), 0xDC00 + (beyond & 0x3FF));
  } else {
    absl::StrAppendFormat(&json, "\\u%04x", character);
  }
}

// Appends the first character of `text`, and gives its length.
size_t AppendCharacter(absl::string_view text, std::string& json) {
  utf8proc_int32_t character = 0;
  const utf8proc_ssize_t length =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                       static_cast<utf8proc_ssize_t>(text.size()), &character);
  if (length < 0) {
    json += "\\ufffd";
    return 1;
  }
  if (character == '\n') {
    json += "\\n";
  } else if (IsControl(character)) {
    AppendEscape(character, json);
  } else {
    if (character == '"' || character == '\\') json += '\\';
    json.append(text.data(), length);
  }
  return length;
}

}  // namespace

std::string JsonString(absl::string_view text) {
  std::string json;
  json.reserve(text.size() + 2);
  json += '"';
  while (!text.empty()) {
    const size_t plain = std::ranges::find_if_not(text, IsPlainAscii) - text.begin();
    json.append(text.data(), plain);
    text.remove_prefix(plain);
    if (!text.empty()) text.remove_prefix(AppendCharacter(text, json));
  }
  json += '"';
  return json;
}

}  // namespace maitre
