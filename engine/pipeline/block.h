// The matrices that pass between components, owned by the host.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "maitre/abi.h"
#include "maitre/state.h"

namespace maitre {

// A dense or sparse matrix that owns its values. MaitreBlock in maitre/abi.h describes the layout.
struct Block {
  static Block Dense(size_t rows, size_t columns);

  uint32_t rows = 0;
  uint32_t columns = 0;
  std::vector<uint64_t> starts;  // Empty in a dense block.
  std::vector<uint32_t> indices;
  std::vector<float> values;

  bool dense() const { return starts.empty(); }

  // The values of one row. The block must be dense.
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

// The labels of a fit. MaitreLabels in maitre/abi.h describes the fields.
struct Labels {
  Block values;
  std::vector<uint32_t> classes;  // May be empty.
  std::vector<float> weights;     // May be empty.
  std::vector<uint32_t> groups;   // May be empty.
  std::vector<float> offsets;     // May be empty.

  size_t rows() const { return values.rows; }
  size_t outputs() const { return values.columns; }

  MaitreLabels View() const;
  Labels Select(absl::Span<const uint32_t> chosen) const;
};

}  // namespace maitre
