#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace maitre {

// Porter's stem of a lower-case word, but for a few words of time: "till" is "until", "noon" is
// "12pm", "midnight" is "12am", and "evening" stays apart from "even". Thread-safe.
std::string Stem(absl::string_view word);

}  // namespace maitre
