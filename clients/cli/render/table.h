#pragma once

#include <string>
#include <utility>
#include <vector>

namespace maitre::cli {

// Rows of text in aligned columns. Cells may hold any bytes: they are made printable.
class Table {
 public:
  enum Alignment { kLeft, kRight };

  struct Column {
    std::string heading;
    Alignment alignment = kLeft;
  };

  // With every heading empty, there is no heading row.
  explicit Table(std::vector<Column> columns);

  // One cell for each column.
  void Add(std::vector<std::string> row);

  // Leaves out the column with this heading. Call it after the last Add.
  void Hide(const std::string& heading);

  // The width of the widest line, in terminal columns.
  int width() const;

  // Each line ends in "\n", and has no trailing spaces.
  std::string Render() const;

 private:
  std::vector<Column> columns_;
  std::vector<int> widths_;
  std::vector<std::vector<std::string>> rows_;
};

// Labels with their values, one to a line. Those with no value are left out.
std::string RenderFacts(const std::vector<std::pair<std::string, std::string>>& facts);

}  // namespace maitre::cli
