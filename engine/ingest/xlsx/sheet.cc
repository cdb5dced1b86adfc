#include "engine/ingest/xlsx/sheet.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/sheet_text.h"
#include "engine/ingest/xlsx/limits.h"

namespace maitre::xlsx {
namespace {

absl::Status NoSuchPlace(absl::string_view name) {
  return Damaged(absl::StrCat("it names the place ", Quoted(name), ", which no sheet has"));
}

// Whether a formula sums up or averages the cells above its own, as "SUM(C2:C9)" in C10 does, or
// the "SUBTOTAL(109,[stars])" that Excel puts below a table.
bool IsTotal(absl::string_view formula, Address address) {
  const absl::string_view function = formula.substr(0, formula.find('('));
  if (function != "SUM" && function != "AVERAGE" && function != "SUBTOTAL") return false;
  if (!absl::ConsumeSuffix(&formula, ")")) return false;
  const absl::string_view cells = formula.substr(formula.find_last_of("(,") + 1);
  if (function == "SUBTOTAL" && absl::EndsWith(cells, "]")) return !absl::EndsWith(cells, "]]");
  const std::optional<Range> range = Range::Parse(absl::StrReplaceAll(cells, {{"$", ""}}));
  return range && range->first.column == address.column && range->last.column == address.column &&
         range->last.row < address.row;
}

}  // namespace

absl::Status SheetReader::Visit(const Element& element) {
  const absl::string_view parent = element.parent->name;
  if (parent == "c" && element.name == "v") {
    content_.value = element.text;
    content_.has_value = true;
  } else if (parent == "c" && element.name == "f") {
    content_.formula = element.text;
    content_.has_formula = true;
  } else if (parent == "row" && element.name == "c") {
    RETURN_IF_ERROR(AddCell(element));
    content_ = {};
  } else if (parent == "sheetData" && element.name == "row") {
    ASSIGN_OR_RETURN(last_row_, NumberOf(element));
    last_column_ = 0;
  } else if (IsPieceOfString(element)) {
    AppendUnescaped(element.text, content_.inline_text);
  } else if (element.name == "mergeCell") {
    const std::optional<Range> range = Range::Parse(element.Attribute("ref"));
    if (!range) return NoSuchPlace(element.Attribute("ref"));
    grid_.Merge(*range);
  }
  return absl::OkStatus();
}

bool SheetReader::EraseTotals() {
  if (last_row_with_total_ == 0 || last_row_with_total_ != last_row_with_value_) return false;
  grid_.Erase({{last_row_with_total_, 1}, {last_row_with_total_, kMaxSheetColumns}});
  return true;
}

absl::StatusOr<int32_t> SheetReader::NumberOf(const Element& row) const {
  const absl::string_view name = row.Attribute("r");
  int32_t number = last_row_ + 1;
  if (!name.empty() && !absl::SimpleAtoi(name, &number)) return NoSuchPlace(name);
  if (number < 1 || number > kMaxSheetRows) return NoSuchPlace(absl::StrCat("row ", number));
  return number;
}

absl::Status SheetReader::AddCell(const Element& cell) {
  const absl::string_view name = cell.Attribute("r");
  std::optional<Address> address = Address::Parse(name);
  if (name.empty() && last_column_ < kMaxSheetColumns) {
    ASSIGN_OR_RETURN(const int32_t row, NumberOf(*cell.parent));
    address = {row, last_column_ + 1};
  }
  if (!address) return NoSuchPlace(name);
  last_column_ = address->column;
  ASSIGN_OR_RETURN(const absl::string_view text, TextOf(cell, *address));
  if (!text.empty()) last_row_with_value_ = std::max(last_row_with_value_, address->row);
  if (IsTotal(content_.formula, *address)) last_row_with_total_ = address->row;
  return grid_.Add(*address, text);
}

absl::StatusOr<absl::string_view> SheetReader::TextOf(const Element& cell, Address address) {
  const absl::string_view type = cell.Attribute("t");
  const absl::string_view value = absl::StripAsciiWhitespace(content_.value);
  const bool is_text = type == "str" || type == "inlineStr";
  const auto unreadable = [&](const auto&... cause) {
    return texts_.Keep(UnreadableCell(absl::StrCat("the cell ", address.Name(), " ", cause...)));
  };

  if (!content_.inline_text.empty()) return texts_.Keep(content_.inline_text);
  const bool has_result = is_text ? content_.has_value : !value.empty();
  if (content_.has_formula && (!has_result || (shared_.needs_calculating && value == "0"))) {
    return unreadable("has a formula that was never calculated; open the workbook in a ",
                      "spreadsheet, calculate it and save it");
  }
  if (is_text) {
    std::string text;
    AppendUnescaped(content_.value, text);
    return texts_.Keep(text);
  }
  // #N/A is how a spreadsheet says that a value is missing.
  if (value.empty() || value == "#N/A") return absl::string_view();
  if (type == "e") return unreadable("has the error ", Quoted(value), "; correct it or clear it");
  if (type == "b") return absl::string_view(value == "1" || value == "true" ? "true" : "false");
  if (type == "s") {
    size_t index = 0;
    if (absl::SimpleAtoi(value, &index) && index < shared_.strings.size()) {
      return shared_.strings[index];
    }
    return Damaged(absl::StrCat("it lacks the text of the cell ", address.Name()));
  }

  const NumberFormat general;
  size_t style = 0;
  const bool styled =
      absl::SimpleAtoi(cell.Attribute("s"), &style) && style < shared_.formats.size();
  const NumberFormat& format = styled ? shared_.formats[style] : general;
  if (type == "d") {  // ISO 8601, in which a time of day may come with a date that means nothing.
    return texts_.Keep(format.is_time() ? value.substr(value.find('T') + 1) : value);
  }
  double number = 0;
  if (!absl::SimpleAtod(value, &number) || std::isinf(number)) return texts_.Keep(value);
  return std::isnan(number) ? absl::string_view()
                            : texts_.Keep(format.Write(number, shared_.dates));
}

}  // namespace maitre::xlsx
