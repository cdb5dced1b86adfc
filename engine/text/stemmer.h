#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "engine/text/languages.h"

namespace maitre {

// Snowball's stem of a lower-case word, which for English is Porter's. Thread-safe.
//
// Words of time are exceptions. "till" is "until", "noon" is "12pm", "midnight" is "12am", and
// "evening" stays apart from "even". Another language's words for days, meals, opening and closing
// get the English word's stem, so what a model has learned of "Monday" holds for "lunes" too.
std::string Stem(absl::string_view word, Language language = Language::kEnglish);

}  // namespace maitre
