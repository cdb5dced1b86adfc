#include "engine/ingest/formats/csv_parser.h"

#include <csv.h>

#include "engine/ingest/bad_input.h"
#include "engine/ingest/import_limits.h"

namespace maitre {

CsvParser::CsvParser(char delimiter, bool padded) : parser_(std::make_unique<csv_parser>()) {
  constexpr size_t kGrowthBytes = 64 << 10;
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), delimiter);
  csv_set_blk_size(parser_.get(), kGrowthBytes);
  csv_set_space_func(
      parser_.get(),
      padded ? +[](unsigned char byte) -> int { return byte == ' '; }
             : +[](unsigned char) { return 0; });
}

CsvParser::~CsvParser() { csv_free(parser_.get()); }

absl::StatusOr<bool> CsvParser::Take(absl::string_view line) {
  const bool ended = line.back() == '\n' || line.back() == '\r';
  while (true) {
    line.remove_prefix(Parse(line, CSV_STRICT));
    if (line.empty()) break;
    if (parser_->quoted) {
      return BadInput("text follows the quote that closes a cell; a quote is missing, or one ",
                      "within the cell is not doubled");
    }
    Parse(line.substr(0, 1), 0);
    line.remove_prefix(1);
  }
  if (!ended) Parse("\n", CSV_STRICT);
  if (count_ > kMaxColumns) return BadInput("more than the limit of ", kMaxColumns, " columns");
  return !parser_->quoted;
}

void CsvParser::Reset() {
  csv_set_opts(parser_.get(), 0);
  csv_fini(parser_.get(), nullptr, nullptr, nullptr);
  count_ = 0;
}

size_t CsvParser::Parse(absl::string_view bytes, unsigned char options) {
  const auto add_cell = [](void* cell, size_t size, void* self) {
    CsvParser& parser = *static_cast<CsvParser*>(self);
    if (parser.count_ > kMaxColumns) return;
    if (parser.count_ == parser.cells_.size()) parser.cells_.emplace_back();
    parser.cells_[parser.count_++].assign(static_cast<const char*>(cell), size);
  };
  csv_set_opts(parser_.get(), options);
  return csv_parse(parser_.get(), bytes.data(), bytes.size(), add_cell, nullptr, this);
}

}  // namespace maitre
