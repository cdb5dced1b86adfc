#include "engine/ingest/rows/row.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/formats/list_cells.h"

namespace maitre {
namespace {

bool IsMissing(const Node& value) {
  return value.parts.empty() && (IsNullMarker(value.text) || value.text == "[]");
}

}  // namespace

std::string Position::ToString() const {
  return absl::StrCat("line ", line, within.empty() ? "" : ": ", within);
}

Position Position::Within(absl::string_view list, size_t index) const {
  constexpr size_t kLongestName = 40;
  const bool plain = list.size() <= kLongestName && std::ranges::all_of(list, absl::ascii_isgraph);
  return {line, absl::StrCat(within, within.empty() ? "" : ".",
                             plain ? std::string(list) : Quoted(list), "[", index, "]")};
}

void Row::Fill(const Mapping& mapping, absl::Span<const Node* const> record) {
  mapping_ = &mapping;
  present_ = {};
  is_read_.assign(record.size(), false);
  arena_.Clear();
  for (const Binding& binding : mapping.bindings) {
    if (const Node* value = Find(binding, record)) Set(binding.field, *value);
  }
}

void Row::Set(Field field, const Node& value) {
  present_.Add(field);
  values_[static_cast<size_t>(field)] = &value;
}

// The first value that is not missing. Categories and attributes come from all their paths.
const Node* Row::Find(const Binding& binding, absl::Span<const Node* const> record) {
  const bool takes_all =
      !binding.sure && (binding.field == Field::kCategories || binding.field == Field::kAttributes);
  const Node* found = nullptr;
  for (const BoundPath& path : binding.paths) {
    const Node* value = path.Find(record, arena_);
    for (const int column : path.columns()) {
      if (value != nullptr || record[column]->empty()) is_read_[column] = true;
    }
    if (value == nullptr) continue;
    if (found == nullptr || IsMissing(*found)) {
      found = value;
    } else if (!IsMissing(*value)) {
      found = &arena_.Add({.type = Node::Type::kList, .parts = {*found, *value}});
    }
    if (!takes_all && (binding.paths.size() == 1 || !IsMissing(*found))) break;
  }
  return found;
}

const Node& Row::operator[](Field field) const {
  return Has(field) ? *values_[static_cast<size_t>(field)] : absent_;
}

absl::StatusOr<absl::string_view> Row::Text(Field field) const {
  const Node& value = (*this)[field];
  if (value.is_text()) return value.text;
  if (value.is_object() && !value.parts.empty() && value.parts.front().name == "0") {
    return BadInput(NameOf(field), " holds a whole column, as pandas writes by default; write ",
                    "the table with to_json(orient=\"records\")");
  }
  return BadInput(NameOf(field), " must be one value, not a list or object; name the part that ",
                  "holds it, as in --column ", NameOf(field), "=",
                  Quoted(absl::StrCat(
                      value.name, ".",
                      value.is_list() || value.parts.empty() ? "0" : value.parts.front().name)));
}

absl::StatusOr<absl::string_view> Row::Word(Field field) const {
  ASSIGN_OR_RETURN(absl::string_view text, Text(field));
  text = absl::StripAsciiWhitespace(text);
  return IsNullMarker(text) ? absl::string_view() : text;
}

absl::StatusOr<std::optional<double>> Row::Number(Field field) const {
  ASSIGN_OR_RETURN(const absl::string_view text, Word(field));
  if (text.empty()) return std::nullopt;
  if (const std::optional<double> number = ParseNumber(text)) return number;
  return BadInput(NameOf(field), " must be a number, not ", Quoted(text));
}

absl::StatusOr<std::optional<bool>> Row::Flag(Field field) const {
  ASSIGN_OR_RETURN(const absl::string_view text, Word(field));
  if (text.empty()) return std::nullopt;
  if (const std::optional<bool> flag = ParseFlag(text)) return flag;
  return BadInput(NameOf(field), " must be true, false, 1 or 0, not ", Quoted(text));
}

absl::StatusOr<const Node*> Row::Parts(Field field) const {
  const Node& value = Unpacked((*this)[field]);
  if (!LooksPacked(value.text)) return &value;
  return BadInput(NameOf(field), " ", Quoted(value.text),
                  " is not a list as JSON, Python or PostgreSQL writes one");
}

}  // namespace maitre
