#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/ingest/xlsx/cell_text.h"
#include "engine/ingest/xlsx/grid.h"
#include "engine/ingest/xlsx/number_format.h"
#include "engine/ingest/xlsx/xml.h"

namespace maitre::xlsx {

// What the cells of all sheets in a workbook refer to.
struct SharedValues {
  std::vector<absl::string_view> strings;
  std::vector<NumberFormat> formats;  // By the index of a cell's style.
  DateSystem dates = DateSystem::k1900;
  // Whether the workbook asks to be calculated when it is opened. Libraries that cannot calculate
  // ask for this, and store 0 as each formula's result.
  bool needs_calculating = false;
};

// Gathers the cells of a worksheet from the elements of its XML.
class SheetReader {
 public:
  // `shared` must outlive the reader.
  explicit SheetReader(const SharedValues& shared) : shared_(shared) {}

  absl::Status Visit(const Element& element);

  // Leaves out the last row if its formulas sum up the columns above, and returns whether it did.
  // Call it after the last Visit.
  bool EraseTotals();

  // Its texts live as long as the reader.
  Grid& grid() { return grid_; }

 private:
  // What the children of the current cell have held.
  struct Content {
    std::string value;
    std::string inline_text;
    std::string formula;  // Empty for a formula that is shared with an earlier cell.
    bool has_value = false;
    bool has_formula = false;
  };

  absl::StatusOr<int32_t> NumberOf(const Element& row) const;
  absl::Status AddCell(const Element& cell);
  absl::StatusOr<absl::string_view> TextOf(const Element& cell, Address address);

  const SharedValues& shared_;
  TextArena texts_;
  Grid grid_;
  Content content_;
  // A row or a cell need not give its address, and then follows the one before it.
  int32_t last_row_ = 0;
  int32_t last_column_ = 0;
  int32_t last_row_with_value_ = 0;
  int32_t last_row_with_total_ = 0;
};

}  // namespace maitre::xlsx
