// The most that one workbook may take. docs/spreadsheets.md states them all.
#pragma once

#include <cstddef>
#include <cstdint>

namespace maitre::xlsx {

// Excel's own limits for a sheet.
inline constexpr int32_t kMaxSheetRows = 1'048'576;
inline constexpr int32_t kMaxSheetColumns = 16'384;

// A full sheet of Yelp's reviews, which have 9 columns, unpacks to about 1 GB.
inline constexpr int64_t kMaxWorkbookBytes = int64_t{1} << 30;
// In one sheet, the rows that hold a value times the columns that hold one.
inline constexpr int64_t kMaxCells = 50'000'000;
inline constexpr size_t kMaxSheets = 1000;
inline constexpr size_t kMaxParts = 10'000;
inline constexpr size_t kMaxXmlDepth = 100;

// The kernel holds the converter to these, whatever its input.
inline constexpr int64_t kMaxMemoryBytes = int64_t{3} << 30;
inline constexpr int kMaxCpuSeconds = 120;

}  // namespace maitre::xlsx
