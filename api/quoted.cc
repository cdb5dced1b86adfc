#include "api/quoted.h"

#include <utf8proc.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"

namespace maitre {
namespace {

// Moves the first character of `text` to `shown`.
void ShowCharacter(absl::string_view& text, std::string& shown) {
  utf8proc_int32_t character = 0;
  const utf8proc_ssize_t length =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                       static_cast<utf8proc_ssize_t>(text.size()), &character);
  const size_t size = length < 0 ? 1 : length;
  if (length > 0 && !IsControl(character)) {
    shown.append(text.data(), size);
  } else if (size == 1) {
    shown += absl::CHexEscape(text.substr(0, 1));
  } else if (character <= 0xFFFF) {
    absl::StrAppendFormat(&shown, "\\u%04x", character);
  } else {
    absl::StrAppendFormat(&shown, "\\U%08x", character);
  }
  text.remove_prefix(size);
}

}  // namespace

bool IsControl(int32_t character) {
  const utf8proc_category_t category = utf8proc_category(character);
  return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
         category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

std::string Escaped(absl::string_view text) {
  std::string shown;
  while (!text.empty()) ShowCharacter(text, shown);
  return shown;
}

std::string Quoted(absl::string_view text, size_t most_characters) {
  std::string shown = "\"";
  for (size_t i = 0; i < most_characters && !text.empty(); ++i) ShowCharacter(text, shown);
  return shown + (text.empty() ? "\"" : "...\"");
}

}  // namespace maitre
