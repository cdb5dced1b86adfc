#include "engine/ingest/formats/node.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"

namespace maitre {
namespace {

bool CountsInName(char byte) {
  return byte != '_' && byte != '-' && byte != '.' && byte != '/' && byte != ':' &&
         !absl::ascii_isspace(byte);
}

bool FoldsTo(absl::string_view name, absl::string_view folded) {
  size_t matched = 0;
  for (const char byte : name) {
    if (!CountsInName(byte)) continue;
    if (matched == folded.size() || folded[matched++] != absl::ascii_tolower(byte)) return false;
  }
  return matched == folded.size();
}

}  // namespace

std::string FoldName(absl::string_view name) {
  std::string folded;
  for (const char byte : name) {
    if (CountsInName(byte)) folded += absl::ascii_tolower(byte);
  }
  return folded;
}

const Node* MemberOf(const Node& object, absl::string_view folded_name) {
  if (!object.is_object()) return nullptr;
  const auto found = std::ranges::find_if(
      object.parts, [&](const Node& member) { return FoldsTo(member.name, folded_name); });
  return found == object.parts.end() ? nullptr : &*found;
}

bool IsNullMarker(absl::string_view text) {
  constexpr absl::string_view kMarks[] = {"", "\\N", "NA", "N/A", "n/a", "#N/A", "NaN"};
  return absl::EqualsIgnoreCase(text, "none") || absl::EqualsIgnoreCase(text, "null") ||
         std::ranges::count(kMarks, text) > 0;
}

std::optional<double> ParseNumber(absl::string_view text) {
  // No field reaches a thousand, so a comma can only be a decimal one.
  std::string digits(text);
  if (digits.starts_with("\u2212"))
    digits.replace(0, sizeof("\u2212") - 1, "-");  // A typeset minus.
  std::ranges::replace(digits, ',', '.');
  double number = 0;
  return absl::SimpleAtod(digits, &number) ? std::optional(number) : std::nullopt;
}

std::optional<bool> ParseFlag(absl::string_view text) {
  if (bool flag = false; absl::SimpleAtob(text, &flag)) return flag;
  const std::optional<double> number = ParseNumber(text);
  return number == 0 || number == 1 ? std::optional(number == 1) : std::nullopt;
}

}  // namespace maitre
