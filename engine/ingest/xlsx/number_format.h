#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace maitre::xlsx {

// The year from which a workbook counts days. Excel for the Mac used to choose 1904.
enum class DateSystem { k1900, k1904 };

// What a cell's format says that its number means. A workbook stores dates, times and postal codes
// as plain numbers. What a format does only for looks, such as rounding or a currency, is ignored.
class NumberFormat {
 public:
  // The format "General".
  NumberFormat() = default;

  // From a code such as "yyyy-mm-dd", "[h]:mm" or "00000". Any text is a valid code.
  static NumberFormat FromCode(absl::string_view code);

  // One of the formats that a workbook refers to by number, without giving its code.
  static NumberFormat BuiltIn(int id);

  // A number as an import reads it: "4.5", "02134", "2016-03-09 14:02:11", "11:00" or "24:00". From
  // 16 digits on, a spreadsheet has rounded the number, and it is written as in "1.23457E+17".
  std::string Write(double number, DateSystem dates) const;

  bool is_time() const { return kind_ == Kind::kTime; }

 private:
  enum class Kind { kNumber, kDate, kTime, kDuration };

  explicit NumberFormat(Kind kind) : kind_(kind) {}

  Kind kind_ = Kind::kNumber;
  // Patterns such as "00000" and "00000-0000". A number takes the first that has room for it.
  std::vector<std::string> paddings_;
};

}  // namespace maitre::xlsx
