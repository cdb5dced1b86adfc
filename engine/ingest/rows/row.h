// The fields of one record, wherever its file has them. RowReader gives them meaning, so the rules
// for values are written once for all formats and layouts.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/ingest/layouts/mapping.h"

namespace maitre {

// Where a record is in its file.
struct Position {
  // Such as "line 3", or "line 1: features[17]".
  std::string ToString() const;
  Position Within(absl::string_view list, size_t index) const;

  int64_t line = 0;
  std::string within;
};

// It points into a record and a mapping, and is valid only as long as they are.
class Row {
 public:
  // Takes the record's value for each of the mapping's columns.
  void Fill(const Mapping& mapping, absl::Span<const Node* const> record);
  void Set(Field field, const Node& value);

  const Mapping& mapping() const { return *mapping_; }
  const v1::Layout& layout() const { return mapping_->layout->spec; }

  // Whether the record names the field, even with a null.
  bool Has(Field field) const { return present_.Has(field); }
  bool HasAny(std::initializer_list<Field> fields) const { return present_.HasAny(fields); }
  const Fields& fields() const { return present_; }
  // Whether a field came from the column, or from a part of it.
  bool Reads(int column) const { return is_read_[column]; }

  // Empty if the field is absent.
  const Node& operator[](Field field) const;

  // These read a field as one type. A missing value is empty, and a value of another type is
  // INVALID_ARGUMENT. Text returns the value unchanged. Word trims it, and takes a null marker as
  // missing.
  absl::StatusOr<absl::string_view> Text(Field field) const;
  absl::StatusOr<absl::string_view> Word(Field field) const;
  absl::StatusOr<std::optional<double>> Number(Field field) const;
  absl::StatusOr<std::optional<bool>> Flag(Field field) const;

  // The list or object that a text holds, or else the value itself. It lasts until the next Fill.
  const Node& Unpacked(const Node& value) const { return arena_.Unpacked(value); }
  const Node& Hold(Node value) const { return arena_.Add(std::move(value)); }
  // Unpacks a field. A text that only begins as a list does is INVALID_ARGUMENT.
  absl::StatusOr<const Node*> Parts(Field field) const;

 private:
  const Node* Find(const Binding& binding, absl::Span<const Node* const> record);

  const Mapping* mapping_ = nullptr;
  Fields present_;
  std::array<const Node*, kFieldCount> values_ = {};
  std::vector<bool> is_read_;
  mutable NodeArena arena_;
  Node absent_;
};

}  // namespace maitre
