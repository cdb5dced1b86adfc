// Ids may start with "-", and an option parser would take those for options. They pass through it
// in disguise.
#pragma once

#include <string>
#include <vector>

namespace maitre::cli {

// Disguises each word that follows "--", which it drops, and each that is shaped like an id rather
// than like an option or a slip in typing one.
std::vector<std::string> DisguiseDashedIds(const std::vector<std::string>& words);

// The text with every disguise taken off.
std::string Undisguised(std::string text);

}  // namespace maitre::cli
