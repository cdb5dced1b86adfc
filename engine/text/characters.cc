#include "engine/text/characters.h"

#include <utf8proc.h>

#include <algorithm>
#include <optional>
#include <string_view>

#include "absl/strings/match.h"
#include "engine/text/markup.h"

namespace maitre {
namespace {

constexpr std::u32string_view kStops = U"…。！？";
// Those of Arabic, Urdu and Devanagari, and the separators of lines and paragraphs.
constexpr std::u32string_view kMoreStops = U"\u061f\u06d4\u0964\u2028\u2029";
// The soft hyphen, and the zero-width non-joiner and joiner.
constexpr std::u32string_view kJoiners = U"\u00ad\u200c\u200d";

constexpr absl::string_view kElidedWords[] = {"c",      "d",   "j",    "l",    "m",     "n",
                                              "s",      "t",   "qu",   "un",   "jusqu", "lorsqu",
                                              "puisqu", "all", "dall", "dell", "nell",  "sull"};

bool IsAmong(int32_t code, std::u32string_view codes) {
  return std::ranges::count(codes, static_cast<char32_t>(code)) > 0;
}

Character AsciiCharacter(char byte, size_t size) {
  switch (KindOf(byte)) {
    case Byte::kStop:
      return {Character::kStop, 0, size};
    case Byte::kApostrophe:
      return {Character::kApostrophe, 0, size};
    case Byte::kLetter:
    case Byte::kDigit:
      return {Character::kLetter, byte | 0x20, size};
    default:
      return {Character::kGap, 0, size};
  }
}

Character CharacterOf(int32_t code, size_t size, bool multilingual) {
  const bool full_width_ascii = 0xff01 <= code && code <= 0xff5e;
  if (multilingual && full_width_ascii) code -= 0xff01 - '!';
  if (code < 0x80) return AsciiCharacter(static_cast<char>(code), size);
  const utf8proc_category_t category = utf8proc_category(code);
  const bool variation_selector = 0xfe00 <= code && code <= 0xfe0f;  // Follows an emoji.
  if (UTF8PROC_CATEGORY_LU <= category && category <= UTF8PROC_CATEGORY_ND && !variation_selector) {
    const bool alone = !multilingual && 0x3400 <= code && code <= 0x9fff;
    return {alone ? Character::kIdeograph : Character::kLetter, utf8proc_tolower(code), size};
  }
  if (code == U'’' || (multilingual && IsAmong(code, kJoiners)))
    return {Character::kApostrophe, 0, size};
  const bool stop = IsAmong(code, kStops) || (multilingual && IsAmong(code, kMoreStops));
  return {stop ? Character::kStop : Character::kGap, 0, size};
}

}  // namespace

Character CharacterAt(absl::string_view text, size_t at, TokeniserVersion version) {
  const bool multilingual = version != TokeniserVersion::kEnglishOnly;
  const Byte kind = KindOf(text[at]);
  if (kind == Byte::kMarkup && multilingual) {
    if (const std::optional<Markup> markup = ReadMarkup(text.substr(at)))
      return CharacterOf(markup->code, markup->size, multilingual);
  }
  if (kind != Byte::kWide) return AsciiCharacter(text[at], 1);
  int32_t code = 0;
  const auto size =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(&text[at]), text.size() - at, &code);
  return size > 0 ? CharacterOf(code, size, multilingual) : Character{Character::kGap, 0, 1};
}

bool IsElision(absl::string_view word, int32_t next) {
  return IsAmong(next, U"aeiouyhàâèéêîôœ") &&
         std::ranges::any_of(kElidedWords, [&](absl::string_view elided) {
           return absl::EqualsIgnoreCase(word, elided);
         });
}

}  // namespace maitre
