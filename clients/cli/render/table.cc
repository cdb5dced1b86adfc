#include "clients/cli/render/table.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

constexpr int kGap = 2;

}  // namespace

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), widths_(columns_.size()) {
  std::vector<std::string> headings;
  for (const Column& column : columns_) headings.push_back(column.heading);
  if (!std::ranges::all_of(headings, &std::string::empty)) Add(std::move(headings));
}

void Table::Add(std::vector<std::string> row) {
  for (size_t i = 0; i < row.size(); ++i) widths_[i] = std::max(widths_[i], Width(row[i]));
  rows_.push_back(std::move(row));
}

void Table::Hide(const std::string& heading) {
  const auto index = std::ranges::find(columns_, heading, &Column::heading) - columns_.begin();
  for (std::vector<std::string>& row : rows_) row.erase(row.begin() + index);
  columns_.erase(columns_.begin() + index);
  widths_.erase(widths_.begin() + index);
}

int Table::width() const {
  return std::reduce(widths_.begin(), widths_.end()) + kGap * static_cast<int>(widths_.size() - 1);
}

std::string Table::Render() const {
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const int indent = columns_[i].alignment == kRight ? widths_[i] - Width(row[i]) : 0;
      absl::StrAppend(&line, Repeat(" ", indent), Pad(row[i], widths_[i] - indent + kGap));
    }
    absl::StrAppend(&text, absl::StripTrailingAsciiWhitespace(line), "\n");
  }
  return text;
}

std::string RenderFacts(const std::vector<std::pair<std::string, std::string>>& facts) {
  Table table({{""}, {""}});
  for (const auto& [label, value] : facts) {
    if (!value.empty()) table.Add({label, value});
  }
  return table.Render();
}

}  // namespace maitre::cli
