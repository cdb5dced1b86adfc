#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/ingest/formats/json_parser.h"
#include "engine/ingest/xlsx/sheet.h"
#include "tests/fuzz/fuzz.h"

namespace maitre {

// The input is cells, with "|" between them. Each is "ADDRESS~TYPE~VALUE~FORMAT~MERGE~FORMULA".
// They are given to the reader as elements, since Orcus, which would parse the XML, runs in a
// process that is allowed to crash.
void Fuzz(absl::string_view input) {
  using xlsx::Element;
  xlsx::SharedValues shared{.strings = {"business_id", "", "a\n\"b\""}};
  shared.dates = input.size() % 2 == 0 ? xlsx::DateSystem::k1900 : xlsx::DateSystem::k1904;
  xlsx::SheetReader reader(shared);
  const Element data{.name = "sheetData"};
  const Element row{.name = "row", .parent = &data};
  for (const absl::string_view text : absl::StrSplit(input, '|')) {
    std::vector<std::string> parts = absl::StrSplit(text, '~');
    parts.resize(6);
    shared.formats = {xlsx::NumberFormat::FromCode(parts[3])};
    const Element cell{"c", &row, {{"r", parts[0]}, {"t", parts[1]}, {"s", "0"}}};
    if (!parts[5].empty() && !reader.Visit({"f", &cell, {}, parts[5]}).ok()) return;
    if (!reader.Visit({"v", &cell, {}, parts[2]}).ok() || !reader.Visit(cell).ok()) return;
    if (!parts[4].empty() && !reader.Visit({"mergeCell", &data, {{"ref", parts[4]}}}).ok()) return;
    std::string unescaped;
    xlsx::AppendUnescaped(parts[2], unescaped);
    Require(!IsUtf8(parts[2]) || IsUtf8(unescaped), "escapes give valid UTF-8");
    if (const auto address = xlsx::Address::Parse(parts[0])) {
      Require(xlsx::Address::Parse(address->Name()) == address, "an address comes back");
      if (address->row > 100 || address->column > 100) return;  // Far cells only slow the search.
    }
  }

  reader.EraseTotals();
  std::string csv;
  const auto append = [&](absl::string_view piece) { absl::StrAppend(&csv, piece); };
  if (!std::move(reader.grid()).WriteCsv(append).ok()) return;
  Require(csv.find('\r') == std::string::npos, "only a line feed ends a row");
  int width = -1;
  for (const absl::string_view line : absl::StrSplit(csv, '\n', absl::SkipEmpty())) {
    bool quoted = false;
    int commas = 0;
    for (const char each : line) {
      quoted ^= each == '"';
      commas += each == ',' && !quoted;
    }
    Require(!quoted, "each row is one line");
    Require(width < 0 || width == commas, "all rows are equally wide");
    width = commas;
  }
}

}  // namespace maitre
