// Ids may start with "-", and an option parser would take those for options. To prevent that,
// an escape character is put in front of them while they are parsed.
#pragma once

#include <string>
#include <vector>

namespace maitre::cli {

// Escapes each word that looks like an id rather than an option, and every word after "--". The
// "--" itself is dropped.
std::vector<std::string> EscapeDashedIds(const std::vector<std::string>& words);

// Removes every escape character from the text.
std::string Unescape(std::string text);

}  // namespace maitre::cli
