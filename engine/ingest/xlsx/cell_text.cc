#include "engine/ingest/xlsx/cell_text.h"

#include <utf8proc.h>

#include <charconv>
#include <cstdint>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace maitre::xlsx {
namespace {

constexpr size_t kEscapeSize = 7;

// The UTF-16 code unit of the escape that `text` begins with, if it begins with one.
std::optional<int32_t> EscapedUnit(absl::string_view text) {
  if (text.size() < kEscapeSize || !absl::StartsWith(text, "_x") || text[6] != '_') return {};
  uint16_t unit = 0;
  if (std::from_chars(&text[2], &text[6], unit, 16).ptr != &text[6]) return {};
  return unit;
}

}  // namespace

void AppendUnescaped(absl::string_view escaped, std::string& text) {
  for (size_t at; (at = escaped.find("_x")) != escaped.npos;) {
    const std::optional<int32_t> unit = EscapedUnit(escaped.substr(at));
    absl::StrAppend(&text, escaped.substr(0, unit ? at : at + 1));
    escaped.remove_prefix(at + (unit ? kEscapeSize : 1));
    if (!unit) continue;
    int32_t point = *unit;
    const int32_t next = EscapedUnit(escaped).value_or(0);
    if ((point & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
      point = 0x10000 + ((point & 0x3FF) << 10) + (next & 0x3FF);
      escaped.remove_prefix(kEscapeSize);
    }
    utf8proc_uint8_t bytes[4];
    const utf8proc_ssize_t size =
        utf8proc_encode_char(utf8proc_codepoint_valid(point) ? point : 0xFFFD, bytes);
    text.append(bytes, bytes + size);
  }
  absl::StrAppend(&text, escaped);
}

bool IsPieceOfString(const Element& element) {
  if (element.name != "t") return false;
  const Element* string = element.parent->name == "r" ? element.parent->parent : element.parent;
  return string->name == "si" || string->name == "is";
}

absl::string_view TextArena::Keep(absl::string_view text) {
  if (text.empty()) return {};
  char* copy = static_cast<char*>(memory_.allocate(text.size(), 1));
  return {copy, text.copy(copy, text.size())};
}

}  // namespace maitre::xlsx
