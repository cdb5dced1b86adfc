// The text of cells, as a workbook stores it.
#pragma once

#include <memory_resource>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/ingest/xlsx/xml.h"

namespace maitre::xlsx {

// Appends a string with its escapes, such as "_x000D_" for a carriage return, turned into UTF-8.
// Half of a surrogate pair becomes U+FFFD.
void AppendUnescaped(absl::string_view escaped, std::string& text);

// Whether an element is a piece of a shared or inline string. Rich text has a piece for each run of
// one font. The hints for pronouncing Japanese are not pieces.
bool IsPieceOfString(const Element& element);

// Holds many small strings, and frees them all at once.
class TextArena {
 public:
  // The copy lives as long as the arena.
  absl::string_view Keep(absl::string_view text);

 private:
  std::pmr::monotonic_buffer_resource memory_;
};

}  // namespace maitre::xlsx
