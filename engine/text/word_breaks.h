// Where words begin and end in scripts that need more than spaces to tell, by ICU.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace maitre {

// False for the precomposed letters of the Latin, Greek and Cyrillic alphabets. BreakWords would
// give a run of those back unchanged, and takes far longer than the rest of tokenising.
inline bool NeedsWordBreaking(int32_t letter) {
  const bool combining_mark = 0x300 <= letter && letter < 0x370;
  const bool extended_latin_or_greek = 0x1e00 <= letter && letter < 0x2000;
  return combining_mark || (letter >= 0x530 && !extended_latin_or_greek);
}

// The words in a run of letters, with accents composed (NFC). Chinese, Japanese, Thai, Lao, Khmer
// and Burmese are split by ICU's dictionaries. Thread-safe.
std::vector<std::string> BreakWords(absl::string_view letters);

}  // namespace maitre
