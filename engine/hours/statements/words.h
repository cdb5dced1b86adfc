// The first step of reading a sentence: from its text to words, numbers and marks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace maitre::statements {

struct Word {
  // In lower case, with no accents or apostrophes. A mark such as "-" is a word too.
  std::string text;
  bool capitalised = false;  // As a name is. A word that is all capitals is not.
  // For a number that could be an hour. "9:30", "9.30" and "9h30" are one word, with minutes.
  std::optional<int> hour;
  std::optional<int> minutes;
  bool with_h = false;  // As in "9h30", which is of the 24-hour clock.
};

// Unlike the tokeniser, this keeps minutes and punctuation. It takes any bytes.
std::vector<Word> SplitWords(absl::string_view text);

}  // namespace maitre::statements
