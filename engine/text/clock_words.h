#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace maitre {

// If a time starts at the digit text[at], sets `word` to its token (see tokeniser.h) and returns
// the position after it. Otherwise returns `at`.
size_t ReadClockWord(absl::string_view text, size_t at, std::string& word);

// The same for times as Spanish, French and German write them: "21h30", "21.30 Uhr" and "21 horas"
// are all "9pm", and "24h/24" is "24hour". Try it before ReadClockWord.
size_t ReadForeignClockWord(absl::string_view text, size_t at, std::string& word);

}  // namespace maitre
