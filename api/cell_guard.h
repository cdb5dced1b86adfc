// A spreadsheet runs a CSV cell such as "=1+1" as a formula, and rewrites one such as "007" as a
// number. An apostrophe in front, called a guard, keeps the cell as text. Exports add guards, and
// imports remove them.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace maitre {

// Guards a formula at the start of the text, and one after any comma or semicolon. A spreadsheet
// that is set to the other separator starts a new cell there, even inside quotation marks.
std::string GuardFormulas(absl::string_view text);

// Guards text that would be rewritten as a number or a date, such as "007", "1E5", "3-4" or twenty
// digits. Use it on ids and phone numbers, before GuardFormulas.
std::string GuardNumber(const std::string& text);

// Together these undo the two above. They leave a cell alone if a spreadsheet has already dropped
// its guards.
void RemoveLeadingGuard(std::string& cell);
void RemoveInnerGuards(std::string& cell);

}  // namespace maitre
