#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/pipeline/block.h"

namespace maitre {

// The inputs of a stacked recipe's combiner: each view's scores and the clues, with a row for each
// restaurant.
struct FirstStage {
  absl::Span<const MaitreRow> restaurants;
  std::vector<const Block*> views;
  std::vector<MaitreBlock> clues;
};

// Whether a block of clues gives each hour its own values.
bool IsByHour(const MaitreBlock& clue);

// The combiner's features, with 168 consecutive rows for each chosen restaurant: one for each hour.
//
// A row has each view's score for the hour, with that view's means over the working day and over
// the same hour of all days. It also has the first view's scores for the two hours on either side,
// the number of reviews, the clues, and the day and hour as one-hot columns. A dense block of clues
// whose width is a multiple of 168 gives each hour its own values. Any other block is repeated for
// every hour.
struct HourTable {
  static absl::StatusOr<HourTable> Of(const FirstStage& stage, absl::Span<const uint32_t> chosen);

  std::vector<MaitreBlock> View() const { return {dense.View(), one_hot.View()}; }

  Block dense;
  // The one-hot columns. They are nearly half of all columns, so they are stored as a sparse block.
  Block one_hot;
};

}  // namespace maitre
