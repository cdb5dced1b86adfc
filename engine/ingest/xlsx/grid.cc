#include "engine/ingest/xlsx/grid.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/sheet_text.h"
#include "engine/ingest/xlsx/limits.h"
#include "engine/ingest/xlsx/xml.h"

namespace maitre::xlsx {
namespace {

constexpr int kLetters = 26;
constexpr size_t kPieceBytes = 64 << 10;

absl::Status TooManyCells() {
  return BadInput("the sheet has more than the limit of ", kMaxCells / 1'000'000,
                  " million cells; save it as CSV");
}

// Fills in the merged cells of a sheet's rows, which it must be shown from the top down.
class MergedCells {
 public:
  // `columns` are the sheet's columns that hold a value, in order.
  MergedCells(std::vector<Range> ranges, const std::vector<int32_t>& columns)
      : ranges_(std::move(ranges)), columns_(columns), covers_(columns.size()) {
    std::ranges::sort(ranges_, {}, &Range::first);
  }

  // `cells` has the row's own values, one for each of the columns.
  absl::Status Fill(int32_t row, std::vector<absl::string_view>& cells) {
    if (ranges_.empty()) return absl::OkStatus();
    const auto values = std::ranges::count_if(cells, [](auto text) { return !text.empty(); });
    // Rows with one value above the table are its titles, and the row after them is its header.
    if (values < 2 && !seen_header_) return absl::OkStatus();
    const bool header = !std::exchange(seen_header_, true);

    for (; next_ < ranges_.size() && ranges_[next_].first.row <= row; ++next_) {
      const Range& range = ranges_[next_];
      const size_t first =
          std::ranges::lower_bound(columns_, range.first.column) - columns_.begin();
      size_t end = std::ranges::upper_bound(columns_, range.last.column) - columns_.begin();
      if (range.first.row < row || first == end || columns_[first] != range.first.column) continue;
      // A name in the header names one column. A heading or a note across a row is not a record.
      if (header || (values == 1 && first == 0)) end = first + 1;
      for (size_t i = first; i < end; ++i) {
        if (covers_[i].last_row >= row) return Damaged("its merged cells overlap");
        covers_[i] = {cells[first], range.last.row};
      }
    }
    for (size_t i = 0; i < cells.size(); ++i) {
      if (covers_[i].last_row < row) continue;
      // A header of two rows is read from its lower one, so a name that spans both goes there.
      cells[i] = header && covers_[i].last_row > row ? absl::string_view() : covers_[i].text;
    }
    return absl::OkStatus();
  }

 private:
  struct Cover {
    absl::string_view text;
    int32_t last_row = 0;
  };

  std::vector<Range> ranges_;
  const std::vector<int32_t>& columns_;
  std::vector<Cover> covers_;  // For each column, the latest merged cell that covers it.
  size_t next_ = 0;
  bool seen_header_ = false;
};

}  // namespace

std::optional<Address> Address::Parse(absl::string_view name) {
  Address address;
  for (; !name.empty() && absl::ascii_isalpha(name.front()); name.remove_prefix(1)) {
    address.column = kLetters * address.column + (absl::ascii_toupper(name.front()) - 'A' + 1);
    if (address.column > kMaxSheetColumns) return std::nullopt;
  }
  const bool valid = address.column > 0 && absl::SimpleAtoi(name, &address.row) &&
                     address.row > 0 && address.row <= kMaxSheetRows;
  return valid ? std::optional(address) : std::nullopt;
}

std::string Address::Name() const {
  std::string letters;
  for (int32_t rest = column; rest > 0; rest = (rest - 1) / kLetters) {
    letters.insert(letters.begin(), static_cast<char>('A' + (rest - 1) % kLetters));
  }
  return absl::StrCat(letters, row);
}

std::optional<Range> Range::Parse(absl::string_view name) {
  const size_t colon = name.find(':');
  const std::optional<Address> first = Address::Parse(name.substr(0, colon));
  const std::optional<Address> last = Address::Parse(name.substr(colon + 1));
  if (!first || !last || first->row > last->row || first->column > last->column) return {};
  return Range{*first, *last};
}

absl::Status Grid::Add(Address address, absl::string_view text) {
  if (std::ssize(cells_) == kMaxCells) return TooManyCells();
  if (!text.empty()) cells_.push_back({address, text});
  return absl::OkStatus();
}

void Grid::Erase(Range range) {
  std::erase_if(cells_, [&](const Cell& cell) {
    const auto [row, column] = cell.address;
    return row >= range.first.row && row <= range.last.row && column >= range.first.column &&
           column <= range.last.column;
  });
}

absl::Status Grid::WriteCsv(absl::FunctionRef<void(absl::string_view)> write) && {
  if (!std::ranges::is_sorted(cells_, {}, &Cell::address)) {
    std::ranges::sort(cells_, {}, &Cell::address);
  }
  if (const auto twice = std::ranges::adjacent_find(cells_, {}, &Cell::address);
      twice != cells_.end()) {
    return Damaged(absl::StrCat("it has two values for the cell ", twice->address.Name()));
  }

  std::vector<bool> used;
  int64_t rows = 0;
  for (int32_t previous = 0; const Cell& cell : cells_) {
    if (cell.address.column >= std::ssize(used)) used.resize(cell.address.column + 1);
    used[cell.address.column] = true;
    rows += std::exchange(previous, cell.address.row) != cell.address.row;
  }
  std::vector<int32_t> columns;
  std::vector<size_t> position(used.size());  // Each used column's index in `columns`.
  for (int32_t column = 1; column < std::ssize(used); ++column) {
    position[column] = columns.size();
    if (used[column]) columns.push_back(column);
  }
  if (rows * std::ssize(columns) > kMaxCells) return TooManyCells();

  MergedCells merged(std::move(merges_), columns);
  std::vector<absl::string_view> texts;
  std::string csv;
  int32_t lines = 0;
  for (auto cell = cells_.begin(); cell != cells_.end();) {
    const int32_t row = cell->address.row;
    texts.assign(columns.size(), {});
    for (; cell != cells_.end() && cell->address.row == row; ++cell) {
      texts[position[cell->address.column]] = cell->text;
    }
    RETURN_IF_ERROR(merged.Fill(row, texts));
    csv.append(row - 1 - std::exchange(lines, row), '\n');
    for (size_t i = 0; i < texts.size(); ++i) {
      AppendSheetCell(texts[i], csv);
      csv += i + 1 < texts.size() ? ',' : '\n';
      if (csv.size() < kPieceBytes) continue;
      write(csv);
      csv.clear();
    }
  }
  write(csv);
  return absl::OkStatus();
}

}  // namespace maitre::xlsx
