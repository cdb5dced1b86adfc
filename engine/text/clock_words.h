#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace maitre {

// If a time starts at the digit text[at], sets `word` to its token (see tokeniser.h) and returns
// the position after it. Otherwise returns `at`.
size_t ReadClockWord(absl::string_view text, size_t at, std::string& word);

}  // namespace maitre
