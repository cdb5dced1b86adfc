#include "api/cell_guard.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace maitre {
namespace {

// A spreadsheet shows a longer whole number in scientific notation.
constexpr size_t kMostDigits = 11;

bool IsSeparator(char each) { return each == ';' || each == ','; }

// A formula that already has a guard counts too. It gets another, so removing one is always right.
bool IsFormula(absl::string_view text) {
  const size_t first = text.find_first_not_of("'\" ");
  return first != text.npos && absl::StrContains("=+-@", text[first]);
}

bool IsNumberOrDate(absl::string_view text) {
  return !text.empty() && absl::ascii_isdigit(text.front()) &&
         text.find_first_not_of("0123456789eE+-/:.") == text.npos;
}

bool StartsWithGuard(absl::string_view cell) {
  if (!absl::StartsWith(cell, "'")) return false;
  const absl::string_view rest = absl::StripLeadingAsciiWhitespace(cell.substr(1));
  return IsFormula(rest) || IsNumberOrDate(rest) || absl::StartsWith(rest, "'");
}

}  // namespace

std::string GuardFormulas(absl::string_view text) {
  std::string guarded;
  for (size_t at = 0; at < text.size(); ++at) {
    if ((at == 0 || IsSeparator(text[at - 1])) && IsFormula(text.substr(at))) guarded += '\'';
    guarded += text[at];
  }
  return guarded;
}

std::string GuardNumber(const std::string& text) {
  const absl::string_view digits = absl::StripLeadingAsciiWhitespace(text);
  const bool survives = std::ranges::all_of(digits, absl::ascii_isdigit) &&
                        digits.size() <= kMostDigits &&
                        (digits.size() <= 1 || digits.front() != '0');
  // Text such as "'42" needs a guard as well, or an import would remove its own apostrophe.
  const bool looks_guarded = StartsWithGuard(text) && !IsFormula(text);
  return (IsNumberOrDate(digits) && !survives) || looks_guarded ? "'" + text : text;
}

void RemoveLeadingGuard(std::string& cell) {
  if (StartsWithGuard(cell)) cell.erase(0, 1);
}

void RemoveInnerGuards(std::string& cell) {
  if (!absl::StrContains(cell, '\'')) return;
  std::string kept;
  for (size_t at = 0; at < cell.size(); ++at) {
    const bool is_guard = at > 0 && cell[at] == '\'' && IsSeparator(cell[at - 1]) &&
                          IsFormula(absl::string_view(cell).substr(at));
    if (!is_guard) kept += cell[at];
  }
  cell = std::move(kept);
}

}  // namespace maitre
