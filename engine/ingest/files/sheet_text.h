// How the sheets of a workbook travel from the converter, in engine/ingest/xlsx, to an import.
//
// A sheet is CSV with exactly one line for each row, so that the line in a message is the row's
// number. To that end, a vertical tab stands for each line feed within a cell, and a form feed for
// each carriage return.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace maitre {

// The converter's output is a series of frames, each of which is a header and its content.
enum class Frame : uint32_t {
  kSheet,     // Begins a sheet, and holds its name.
  kPassOver,  // Holds the name of something in the sheet that is not read, such as "pivot table".
  kCsv,       // Holds the next piece of the sheet's CSV. It comes after any kPassOver.
  kError,     // Ends the output, and holds a message.
  kEnd,       // Ends the output of a workbook that was read to its end.
};

struct FrameHeader {
  Frame frame;
  uint32_t size;
};

inline constexpr size_t kMaxFrameBytes = 256 << 10;

// Appends a cell to a sheet's CSV, without a comma.
void AppendSheetCell(absl::string_view text, std::string& csv);

// Gives the cells in a line of a sheet's CSV their line breaks back.
void RestoreLineBreaks(std::string& line);

// The text of a cell that has no usable value, such as #REF!. It matters only in a column that is
// read, so it is made to fail the check for UTF-8 that the cells of such a column must pass.
std::string UnreadableCell(absl::string_view message);

// The error for a cell that is not UTF-8, which may be an UnreadableCell.
absl::Status WhyUnreadable(absl::string_view cell);

}  // namespace maitre
