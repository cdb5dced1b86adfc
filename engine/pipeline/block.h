// The matrices that pass between components, owned by the host.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "maitre/abi.h"
#include "maitre/state.h"

namespace maitre {

// Laid out as MaitreBlock says.
struct Block {
  static Block Dense(size_t rows, size_t columns);

  uint32_t rows = 0;
  uint32_t columns = 0;
  std::vector<uint64_t> starts;  // Empty in a dense block.
  std::vector<uint32_t> indices;
  std::vector<float> values;

  bool dense() const { return starts.empty(); }

  // Of a dense block.
  absl::Span<float> Row(size_t row) { return {values.data() + row * columns, columns}; }
  absl::Span<const float> Row(size_t row) const { return {values.data() + row * columns, columns}; }

  MaitreBlock View() const;

  // Copies the values of `part`, a row's worth at a time, to these rows. Both blocks are dense.
  void Scatter(const Block& part, absl::Span<const uint32_t> chosen);

  // Adds the rows of a block with the same columns and layout.
  void Append(const Block& more);

  bool operator==(const Block&) const = default;
  void Transfer(sdk::State& state) { state(rows, columns, starts, indices, values); }
};

// Some rows of whole blocks, without a copy. The result points into `rows`.
std::vector<MaitreBlock> SelectRows(absl::Span<const MaitreBlock> blocks,
                                    absl::Span<const uint32_t> rows);

// As MaitreLabels says.
struct Labels {
  Block values;
  std::vector<uint32_t> classes;  // Or empty.
  std::vector<float> weights;     // Or empty.
  std::vector<uint32_t> groups;   // Or empty.
  std::vector<float> offsets;     // Or empty.

  size_t rows() const { return values.rows; }
  size_t outputs() const { return values.columns; }

  MaitreLabels View() const;
  Labels Select(absl::Span<const uint32_t> chosen) const;
};

}  // namespace maitre
