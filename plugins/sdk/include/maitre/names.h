// The form in which the names of restaurants, places and categories are compared.
// A plugin that includes this header must link utf8proc.
#pragma once

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

namespace maitre::sdk {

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
  if (std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; }))
    return NormalAsciiName(name);
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name),
                   &folded, static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(folded, std::free);
  if (size < 0) return NormalAsciiName(name);  // It is not UTF-8.
  return NormalAsciiName({reinterpret_cast<const char*>(folded), static_cast<size_t>(size)});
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
