// HTML that is left in a review's text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace maitre {

struct Markup {
  // The code point that it stands for. A tag is a line break if it ends a line, and else a space.
  int32_t code;
  size_t size;  // In bytes.
};

// Reads the tag or the character reference that `text` starts with, if any. Only HTML's own names
// count, so "<sigh>" and "mac&cheese;" are plain text. Markup that was escaped once more, such as
// "&lt;br&gt;" or "&amp;#39;", counts too.
std::optional<Markup> ReadMarkup(absl::string_view text);

// A sentence as it is quoted: with no tags, and with characters in place of their references.
std::string WithoutMarkup(absl::string_view sentence);

}  // namespace maitre
