#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace maitre::xlsx {

// A cell's place in a sheet. Rows and columns count from 1.
struct Address {
  // From a name such as "C7". Nothing if there is no such cell in a sheet.
  static std::optional<Address> Parse(absl::string_view name);
  std::string Name() const;

  auto operator<=>(const Address&) const = default;

  int32_t row = 0;
  int32_t column = 0;
};

// A rectangle of cells, which includes both of its corners.
struct Range {
  // From a name such as "A1:C7" or "C7".
  static std::optional<Range> Parse(absl::string_view name);

  Address first;
  Address last;
};

// The cells of one sheet that hold a value. Its memory follows their number, wherever they are.
class Grid {
 public:
  // Cells may come in any order. `text` must outlive the grid.
  absl::Status Add(Address address, absl::string_view text);

  // Makes a range one cell, which has the value of its first.
  void Merge(Range range) { merges_.push_back(range); }

  // Leaves out the cells in a range. Call it after the last Add.
  void Erase(Range range);

  bool empty() const { return cells_.empty(); }

  // Writes the sheet as CSV, in pieces, with the conventions of engine/ingest/files/sheet_text.h.
  // Columns that hold nothing are left out. A merged cell's value is repeated in each row and
  // column that it covers, except in titles and in the header.
  absl::Status WriteCsv(absl::FunctionRef<void(absl::string_view)> write) &&;

 private:
  struct Cell {
    Address address;
    absl::string_view text;
  };

  std::deque<Cell> cells_;
  std::vector<Range> merges_;
};

}  // namespace maitre::xlsx
