#include "engine/ingest/files/sheet_text.h"

#include "absl/strings/strip.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/decoded_text.h"
#include "engine/ingest/formats/json_parser.h"

namespace maitre {
namespace {

constexpr char kUnreadableMark[] = "\xFF\xFF\xFF";
constexpr size_t kMostMessageBytes = 400;

}  // namespace

void AppendSheetCell(absl::string_view text, std::string& csv) {
  if (text.empty()) return;
  csv += '"';
  for (const char each : text) {
    if (each == '"') csv += '"';
    csv += each == '\n' ? '\v' : each == '\r' ? '\f' : each;
  }
  csv += '"';
}

void RestoreLineBreaks(std::string& line) {
  for (char& each : line) each = each == '\v' ? '\n' : each == '\f' ? '\r' : each;
}

std::string UnreadableCell(absl::string_view message) {
  return absl::StrCat(kUnreadableMark, message);
}

absl::Status WhyUnreadable(absl::string_view cell) {
  const bool has_message = absl::ConsumePrefix(&cell, kUnreadableMark) &&
                           cell.size() <= kMostMessageBytes && IsUtf8(cell);
  return has_message ? BadInput(cell) : NotUtf8();
}

}  // namespace maitre
