// A record as a file has it. Every file format fills in a Row, and RowReader gives it meaning,
// so the rules for values are written once.
#pragma once

#include <array>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/ingest/rows/field_names.h"

namespace maitre {

// Whether text is one of the ways in which exports write a missing value, such as "", "None",
// "null", R's "NA" or PostgreSQL's "\N".
bool IsNullMarker(absl::string_view text);

// The value of one field. Numbers and flags are text too, and a null is empty.
struct Cell {
  std::string text;
  // Set in place of `text` if the value has parts: names of categories or days, or the entries
  // that AddListedHours takes.
  std::optional<std::vector<std::string>> items;
};

class Row {
 public:
  // Forgets all fields, but keeps their memory for the next record.
  void Clear() { present_ = {}; }
  // Marks a field as present, and gives its emptied cell to fill in.
  Cell& Add(Field field);

  // Whether the record names the field, even with a null.
  bool Has(Field field) const { return present_.Has(field); }
  bool HasAny(std::initializer_list<Field> fields) const { return present_.HasAny(fields); }
  size_t field_count() const { return present_.size(); }

  // Empty if the field is absent.
  const Cell& operator[](Field field) const;

  // These read a field as one type. A missing value is empty, and a value of another type is
  // INVALID_ARGUMENT. Text returns the value unchanged. Word trims it, and takes a null marker as
  // missing.
  absl::StatusOr<absl::string_view> Text(Field field) const;
  absl::StatusOr<absl::string_view> Word(Field field) const;
  absl::StatusOr<std::optional<double>> Number(Field field) const;
  absl::StatusOr<std::optional<bool>> Flag(Field field) const;

 private:
  Fields present_;
  std::array<Cell, kFieldCount> cells_;
  Cell absent_;
};

}  // namespace maitre
