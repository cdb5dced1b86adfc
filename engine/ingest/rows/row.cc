#include "engine/ingest/rows/row.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "engine/ingest/bad_input.h"

namespace maitre {

bool IsNullMarker(absl::string_view text) {
  constexpr absl::string_view kMarks[] = {"", "\\N", "NA", "N/A", "n/a", "#N/A", "NaN"};
  return absl::EqualsIgnoreCase(text, "none") || absl::EqualsIgnoreCase(text, "null") ||
         std::ranges::count(kMarks, text) > 0;
}

Cell& Row::Add(Field field) {
  present_.Add(field);
  Cell& cell = cells_[static_cast<size_t>(field)];
  cell.text.clear();
  cell.items.reset();
  return cell;
}

const Cell& Row::operator[](Field field) const {
  return Has(field) ? cells_[static_cast<size_t>(field)] : absent_;
}

absl::StatusOr<absl::string_view> Row::Text(Field field) const {
  const Cell& cell = (*this)[field];
  if (cell.items) return BadInput(NameOf(field), " must be one value, not a list or object");
  return cell.text;
}

absl::StatusOr<absl::string_view> Row::Word(Field field) const {
  ASSIGN_OR_RETURN(absl::string_view text, Text(field));
  text = absl::StripAsciiWhitespace(text);
  return IsNullMarker(text) ? absl::string_view() : text;
}

absl::StatusOr<std::optional<double>> Row::Number(Field field) const {
  ASSIGN_OR_RETURN(const absl::string_view text, Word(field));
  if (text.empty()) return std::nullopt;
  // No field reaches a thousand, so a comma can only be a decimal one.
  std::string digits(text);
  std::ranges::replace(digits, ',', '.');
  double number = 0;
  if (absl::SimpleAtod(digits, &number)) return number;
  return BadInput(NameOf(field), " must be a number, not ", Quoted(text));
}

absl::StatusOr<std::optional<bool>> Row::Flag(Field field) const {
  ASSIGN_OR_RETURN(const absl::string_view text, Word(field));
  if (text.empty()) return std::nullopt;
  if (bool flag = false; absl::SimpleAtob(text, &flag)) return flag;
  const std::optional<double> number = Number(field).value_or(std::nullopt);
  if (number == 0 || number == 1) return number == 1;
  return BadInput(NameOf(field), " must be true, false, 1 or 0, not ", Quoted(text));
}

}  // namespace maitre
