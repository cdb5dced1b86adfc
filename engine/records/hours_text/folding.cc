#include "engine/records/hours_text/folding.h"

#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <utf8proc.h>

#include <algorithm>

#include "absl/strings/ascii.h"

namespace maitre::hours_text {
namespace {

struct Character {
  utf8proc_int32_t code = 0;
  utf8proc_ssize_t size = 0;  // Negative if the bytes are not UTF-8.
};

Character FirstOf(absl::string_view text) {
  Character first;
  first.size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                static_cast<utf8proc_ssize_t>(text.size()), &first.code);
  return first;
}

utf8proc_int32_t Plain(utf8proc_int32_t code) {
  if (const int digit = u_charDigitValue(code); digit >= 0) return '0' + digit;
  if (u_hasBinaryProperty(code, UCHAR_DASH)) return '-';
  // Google's pages draw their icons with private characters, which scrapers copy.
  if (u_charType(code) == U_PRIVATE_USE_CHAR) return ' ';
  switch (code) {
    case U'、':
    case U'・':
    case U'،':
      return ',';
    case U'“':
    case U'”':
    case U'„':
      return '"';
    case U'’':
      return '\'';
    case U'·':
    case U'•':
    case U'⋅':
      return '|';
    case U'ı':  // Turkish writes both this and "i" as capitals that fold to "i".
      return 'i';
    default:
      return code;
  }
}

void AppendFolded(utf8proc_int32_t code, std::string& text) {
  constexpr int kLongestExpansion = 18;  // That of U+FDFA.
  constexpr auto kOptions = static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT |
                                                           UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  utf8proc_int32_t parts[kLongestExpansion];
  const utf8proc_ssize_t count =
      utf8proc_decompose_char(code, parts, kLongestExpansion, kOptions, nullptr);
  for (int i = 0; i < std::min<utf8proc_ssize_t>(count, kLongestExpansion); ++i) {
    utf8proc_uint8_t bytes[4];
    text.append(bytes, bytes + utf8proc_encode_char(Plain(parts[i]), bytes));
  }
}

// The size of the first character if it is a letter or an accent of a script with spaces, or 0.
size_t LetterSize(absl::string_view text) {
  if (text.empty()) return 0;
  if (absl::ascii_isascii(text.front())) return absl::ascii_isalpha(text.front()) ? 1 : 0;
  const Character first = FirstOf(text);
  UErrorCode error = U_ZERO_ERROR;
  const bool letter = (U_GET_GC_MASK(first.code) & (U_GC_L_MASK | U_GC_M_MASK)) != 0;
  return letter && !uscript_breaksBetweenLetters(uscript_getScript(first.code, &error)) ? first.size
                                                                                        : 0;
}

}  // namespace

std::optional<FoldedText> Fold(absl::string_view written) {
  FoldedText folded;
  folded.written = written;
  if (std::ranges::all_of(written, [](unsigned char byte) { return byte > 0 && byte < 0x80; })) {
    folded.text = absl::AsciiStrToLower(written);
    return folded;
  }
  for (size_t at = 0; at < written.size();) {
    const Character character = FirstOf(written.substr(at));
    if (character.size < 0 || character.code == 0) return std::nullopt;
    AppendFolded(character.code, folded.text);
    folded.offsets.resize(folded.text.size(), at);
    at += character.size;
  }
  folded.offsets.push_back(written.size());
  return folded;
}

std::string WithoutAccents(absl::string_view folded) {
  std::string bare;
  while (!folded.empty()) {
    const Character first = FirstOf(folded);
    if (ublock_getCode(first.code) != UBLOCK_COMBINING_DIACRITICAL_MARKS) {
      bare.append(folded.data(), first.size);
    }
    folded.remove_prefix(first.size);
  }
  return bare;
}

absl::string_view TakePiece(absl::string_view& folded) {
  const auto is_gap = [](char c) { return c == ' ' || c == '.' || c == '\t'; };
  while (!folded.empty() && is_gap(folded.front())) folded.remove_prefix(1);
  size_t size = 0;
  while (size < folded.size() && absl::ascii_isdigit(folded[size])) ++size;
  if (size == 0) {
    while (const size_t letter = LetterSize(folded.substr(size))) size += letter;
  }
  if (size == 0 && !folded.empty()) size = FirstOf(folded).size;
  const absl::string_view piece = folded.substr(0, size);
  folded.remove_prefix(size);
  return piece;
}

}  // namespace maitre::hours_text
