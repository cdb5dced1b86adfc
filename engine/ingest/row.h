// A record as a file spells it. Every file format fills in a Row, and RowReader gives it meaning,
// so the rules for values are written once.
#pragma once

#include <array>
#include <bitset>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace maitre {

enum class Field {
  kBusinessId,
  // Of reviews.
  kReviewId,
  kUserId,
  kText,
  kStars,
  kLiked,
  kDate,
  // Of businesses.
  kName,
  kAddress,
  kFullAddress,
  kCity,
  kState,
  kPostalCode,
  kPhone,
  kLatitude,
  kLongitude,
  kTimeZone,
  kCategories,
  kHours,
  kIsOpen,
  // These only tell one kind of record from another, and their values are not read.
  kReviewCount,
  kUserMark,
  kTipMark,
  kCheckInMark,
  kPhotoMark,
  kOther,
};

// The field that a key or column name stands for, in any letter case and with any spaces around it.
Field FieldNamed(absl::string_view name);
// The usual name of a field whose value is read.
absl::string_view NameOf(Field field);

// Whether text is one of the ways in which exports spell a missing value: "", "None" or "null".
bool MeansNothing(absl::string_view text);

// The value of one field. Numbers and flags are text too, and a null is empty.
struct Cell {
  std::string text;
  // Set in place of `text` if the value has parts: the names of categories, or the entries that
  // ParseListedHours takes.
  std::optional<std::vector<std::string>> items;
};

class Row {
 public:
  // Forgets all fields, but keeps their memory for the next record.
  void Clear() { present_.reset(); }
  // Marks a field as present, and gives its emptied cell to fill in.
  Cell& Add(Field field);

  // Whether the record names the field, even with a null.
  bool Has(Field field) const { return present_[static_cast<size_t>(field)]; }
  bool HasAny(std::initializer_list<Field> fields) const;
  size_t field_count() const { return present_.count(); }

  // Empty if the field is absent.
  const Cell& operator[](Field field) const;

 private:
  static constexpr size_t kFields = static_cast<size_t>(Field::kOther) + 1;

  std::bitset<kFields> present_;
  std::array<Cell, kFields> cells_;
  Cell absent_;
};

}  // namespace maitre
