// Takes out of written hours the differences that carry no meaning.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace maitre::hours_text {

// Text in lower case with its accents apart from their letters. Its digits, spaces, dashes, commas
// and quotes are those of ASCII, and it has no invisible characters.
struct FoldedText {
  // Where the character at `at` begins in the text as it was written.
  size_t WrittenAt(size_t at) const { return offsets.empty() ? at : offsets[at]; }

  absl::string_view written;
  std::string text;
  std::vector<uint32_t> offsets;  // For each byte and for the end. Empty for ASCII.
};

// Nothing if the text is not UTF-8, or has a NUL.
std::optional<FoldedText> Fold(absl::string_view written);

// Folded text as someone would type it who has no keys for accents.
std::string WithoutAccents(absl::string_view folded);

// Removes the next piece from folded text and returns it, or nothing at the end. A piece is a run
// of digits, a run of letters, one letter of a script that has no spaces, or one other character.
// Spaces and full stops are passed over, so "a. m." has the pieces "a" and "m".
absl::string_view TakePiece(absl::string_view& folded);

}  // namespace maitre::hours_text
