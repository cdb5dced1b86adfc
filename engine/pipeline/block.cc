#include "engine/pipeline/block.h"

#include <algorithm>

namespace maitre {

Block Block::Dense(size_t rows, size_t columns) {
  return {.rows = static_cast<uint32_t>(rows),
          .columns = static_cast<uint32_t>(columns),
          .values = std::vector<float>(rows * columns)};
}

MaitreBlock Block::View() const {
  return {rows, columns, nullptr, dense() ? nullptr : starts.data(), indices.data(), values.data()};
}

void Block::Scatter(const Block& part, absl::Span<const uint32_t> chosen) {
  for (size_t i = 0; i < chosen.size(); ++i)
    std::copy_n(&part.values[i * columns], columns, Row(chosen[i]).begin());
}

void Block::Append(const Block& more) {
  rows += more.rows;
  for (size_t row = 1; row < more.starts.size(); ++row)
    starts.push_back(values.size() + more.starts[row]);
  indices.insert(indices.end(), more.indices.begin(), more.indices.end());
  values.insert(values.end(), more.values.begin(), more.values.end());
}

std::vector<MaitreBlock> SelectRows(absl::Span<const MaitreBlock> blocks,
                                    absl::Span<const uint32_t> rows) {
  std::vector<MaitreBlock> views(blocks.begin(), blocks.end());
  for (MaitreBlock& view : views) {
    view.rows = rows.size();
    view.row_index = rows.data();
  }
  return views;
}

MaitreLabels Labels::View() const {
  return {.struct_size = sizeof(MaitreLabels),
          .rows = values.rows,
          .outputs = values.columns,
          .values = values.values.data(),
          .classes = classes.empty() ? nullptr : classes.data(),
          .weights = weights.empty() ? nullptr : weights.data(),
          .groups = groups.empty() ? nullptr : groups.data(),
          .offsets = offsets.empty() ? nullptr : offsets.data()};
}

Labels Labels::Select(absl::Span<const uint32_t> chosen) const {
  Labels part = {
      .values = {.rows = static_cast<uint32_t>(chosen.size()), .columns = values.columns}};
  const auto copy_row = [&](const std::vector<float>& from, size_t row, std::vector<float>& to) {
    if (!from.empty())
      to.insert(to.end(), from.data() + row * outputs(), from.data() + (row + 1) * outputs());
  };
  for (const uint32_t row : chosen) {
    copy_row(values.values, row, part.values.values);
    copy_row(weights, row, part.weights);
    if (!classes.empty()) part.classes.push_back(classes[row]);
    if (!groups.empty()) part.groups.push_back(groups[row]);
    if (!offsets.empty()) part.offsets.push_back(offsets[row]);
  }
  return part;
}

}  // namespace maitre
