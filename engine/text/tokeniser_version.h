#pragma once

#include <cstdint>

namespace maitre {

// The rules that turn text into words and stems. A model records the version that it was trained
// with, and reads all later text by it. Any change that gives some text other words or stems needs
// a new version.
enum class TokeniserVersion : uint32_t {
  // Release 0.1.0. Every review gets English stems, each ideograph is a word, and so is the "br" of
  // "<br>".
  kEnglishOnly = 1,
  kMultilingual = 2,
};

inline constexpr TokeniserVersion kTokeniserVersion = TokeniserVersion::kMultilingual;

}  // namespace maitre
