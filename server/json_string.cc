#include "server/json_string.h"

#include <utf8proc.h>

#include "absl/strings/str_format.h"

namespace maitre {

std::string JsonString(absl::string_view text) {
  std::string json = "\"";
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                         static_cast<utf8proc_ssize_t>(text.size()), &character);
    if (length < 0) {
      json += "\\ufffd";
    } else if (character == '\n') {
      json += "\\n";
    } else if (utf8proc_category(character) == UTF8PROC_CATEGORY_CC) {
      absl::StrAppendFormat(&json, "\\u%04x", character);
    } else {
      if (character == '"' || character == '\\') json += '\\';
      json.append(text.data(), length);
    }
    text.remove_prefix(length < 0 ? 1 : length);
  }
  return json + '"';
}

}  // namespace maitre
