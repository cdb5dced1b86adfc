#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace maitre {

// Any bytes as a JSON string, with its quotes. It is safe on a terminal too: control characters are
// escaped, and what is not UTF-8 is replaced.
std::string JsonString(absl::string_view text);

}  // namespace maitre
