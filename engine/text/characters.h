// What each character of a text is to the tokeniser.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"
#include "engine/text/tokeniser_version.h"

namespace maitre {

// kMarkup may start a tag or a character reference, and kWide is part of a non-ASCII character.
enum class Byte : uint8_t { kGap, kStop, kApostrophe, kLetter, kDigit, kMarkup, kWide };

inline Byte KindOf(char byte) {
  static constexpr std::array<Byte, 256> kKinds = [] {
    std::array<Byte, 256> kinds = {};
    for (int c = 'a'; c <= 'z'; ++c) kinds[c] = kinds[c - 'a' + 'A'] = Byte::kLetter;
    for (int c = '0'; c <= '9'; ++c) kinds[c] = Byte::kDigit;
    for (int c = 0x80; c <= 0xff; ++c) kinds[c] = Byte::kWide;
    for (const char c : {'.', '!', '?', '\n'}) kinds[c] = Byte::kStop;
    kinds['\''] = Byte::kApostrophe;
    kinds['<'] = kinds['&'] = Byte::kMarkup;
    return kinds;
  }();
  return kKinds[static_cast<uint8_t>(byte)];
}

struct Character {
  enum Kind {
    kGap,
    kStop,        // Ends a sentence.
    kApostrophe,  // Or an invisible joiner. It is dropped between two letters.
    kLetter,      // Or a digit.
    kIdeograph,   // A word by itself. Only TokeniserVersion::kEnglishOnly has these.
  };

  Kind kind;
  int32_t lower;  // A letter's code point, in lower case.
  size_t size;    // In bytes. A whole tag or character reference is one character.
};

// The character that starts at text[at]. A byte that is not UTF-8 is a gap.
Character CharacterAt(absl::string_view text, size_t at, TokeniserVersion version);

// Whether an apostrophe between `word` and the lower-case letter `next` parts two words of French
// or Italian, as in "l'heure" and "jusqu'à".
bool IsElision(absl::string_view word, int32_t next);

}  // namespace maitre
