// The form in which the names of restaurants, places and categories are compared.
// A plugin that includes this header must link utf8proc.
#pragma once

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace maitre::sdk {

// A text in lower case, and composed or decomposed as `form` says. Text that is ASCII or is not
// UTF-8 is left as it is.
inline std::string FoldUnicode(std::string_view text, int form) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; }))
    return std::string(text);
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                   &folded, static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | form));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(folded, std::free);
  if (size < 0) return std::string(text);
  return {reinterpret_cast<const char*>(folded), static_cast<size_t>(size)};
}

// Like NormalName, but it leaves letters outside ASCII as they are.
inline std::string NormalAsciiName(std::string_view name) {
  constexpr std::string_view kCurlyApostrophe = "’";
  constexpr std::string_view kSeparators = " \t\r\n!\"#$%&()*+,-./:;<=>?@[\\]^_`{|}~";
  std::string normal;
  for (size_t at = 0; at < name.size(); ++at) {
    const char byte = name[at];
    if (name.substr(at).starts_with(kCurlyApostrophe)) {
      at += kCurlyApostrophe.size() - 1;
    } else if (kSeparators.find(byte) != std::string_view::npos) {
      if (!normal.empty() && normal.back() != ' ') normal += ' ';
    } else if (byte != '\'') {
      normal += 'A' <= byte && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
    }
  }
  if (normal.ends_with(' ')) normal.pop_back();
  return normal;
}

// The words of a name in lower case, with one space between them. Apostrophes are dropped, other
// ASCII punctuation separates words, and accents stay: "ROSA’S  CAFÉ!" becomes "rosas café".
inline std::string NormalName(std::string_view name) {
  return NormalAsciiName(FoldUnicode(name, UTF8PROC_COMPOSE));
}

// What stands for a character of decomposed, lower-case text in a LooseValue. `bytes` is its UTF-8.
inline std::string_view LooseCharacter(utf8proc_int32_t code, std::string_view bytes) {
  if ('a' <= code && code <= 'z') return bytes;
  // Unicode does not decompose these into a letter and an accent.
  constexpr std::pair<char32_t, std::string_view> kPlainLetters[] = {
      {U'æ', "ae"}, {U'œ', "oe"}, {U'ø', "o"}, {U'ł', "l"}, {U'đ', "d"},
      {U'ð', "d"},  {U'ħ', "h"},  {U'ı', "i"}, {U'ʻ', ""},  {U'ʼ', ""}};
  for (const auto& [letter, plain] : kPlainLetters) {
    if (static_cast<char32_t>(code) == letter) return plain;
  }
  // The marks outside this block, such as the vowels of Thai and Hindi, are no accents.
  if (0x300 <= code && code <= 0x36F) return "";
  // Letters, marks, numbers and symbols count, but not a symbol that is an accent by itself.
  const std::string_view category = utf8proc_category_string(code);
  return category.find_first_of("LMNS") == 0 && category != "Sk" ? bytes : "";
}

// The form in which the values of attributes are compared: without case, accents, spaces or
// punctuation, so "Full-Bar" is "fullbar". Symbols stay, so "$" is not "$$". So do a leading minus,
// a gap between two digits or two symbols, and a value that is all punctuation: "-1", "4.5",
// "$-$$" and "**" are not "1", "45", "$$$" and "*".
inline std::string LooseValue(std::string_view value) {
  std::string folded = FoldUnicode(value, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT);
  for (char& byte : folded) {
    if ('A' <= byte && byte <= 'Z') byte = static_cast<char>(byte - 'A' + 'a');
  }
  const auto gap_counts = [](utf8proc_int32_t before, utf8proc_int32_t after) {
    const char kind = *utf8proc_category_string(before);
    return (kind == 'N' || kind == 'S') && kind == *utf8proc_category_string(after);
  };
  std::string loose = folded.starts_with('-') && '0' <= folded[1] && folded[1] <= '9' ? "-" : "";
  utf8proc_int32_t last_kept = 0;
  bool after_gap = false;
  for (std::string_view rest = folded; !rest.empty();) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(rest.data()), std::ssize(rest), &code);
    if (size < 0) return folded;  // It is not UTF-8.
    const std::string_view kept = LooseCharacter(code, rest.substr(0, size));
    rest.remove_prefix(size);
    if (!kept.empty()) {
      if (after_gap && gap_counts(last_kept, code)) loose += ' ';
      loose += kept;
      last_kept = code;
    }
    after_gap = kept.empty();
  }
  return loose.empty() ? folded : loose;
}

// The form in which filters compare cities, categories and the names of attributes. It is that of
// LooseValue, without ASCII's symbols too: "Bar & Café" and "bar+cafe" both become "barcafe".
inline std::string LooseName(std::string_view name) {
  const std::string normal = NormalAsciiName(name);
  return LooseValue(normal.empty() ? name : normal);
}

// The first words of a normal name, not counting a leading "the". The branches of a chain often
// differ only in what follows them.
inline std::string_view FirstWords(std::string_view name, size_t count) {
  if (name.substr(0, 4) == "the ") name.remove_prefix(4);
  size_t end = 0;
  for (; count > 0 && end != std::string_view::npos; --count) end = name.find(' ', end + 1);
  return name.substr(0, end);
}

}  // namespace maitre::sdk
