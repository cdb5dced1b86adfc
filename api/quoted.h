// Shows a user's text in a message.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace maitre {

// Whether a character can drive a terminal, reorder the text or break the line.
bool IsControl(int32_t character);

// Any bytes as one line of UTF-8. Only control characters and bytes that are not UTF-8 are escaped.
std::string Escaped(absl::string_view text);

// Ids can be URLs, which differ only near their end.
inline constexpr size_t kLongestQuotedId = 200;

// As Escaped, but in quotes, and cut short with "..." if it has more than so many characters.
std::string Quoted(absl::string_view text, size_t most_characters = 40);

}  // namespace maitre
