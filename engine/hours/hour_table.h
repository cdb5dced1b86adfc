#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/pipeline/block.h"

namespace maitre {

// What the combiner of a stacked recipe decides from: each view's scores, and the clues, with a row
// for each restaurant.
struct FirstStage {
  absl::Span<const MaitreRow> restaurants;
  std::vector<const Block*> views;
  std::vector<MaitreBlock> clues;
};

// The combiner's features: a row for each hour of the chosen restaurants, 168 in a run.
//
// It has each view's score for the hour, and its means over that working day and over that hour of
// all days; the first view's scores for the two hours on either side; marks of the day and the
// hour; the number of reviews; and the clues. A dense block of clues whose width is a multiple of
// 168 is read as that many values for each hour. Any other is the same for every hour.
struct HourTable {
  static absl::StatusOr<HourTable> Of(const FirstStage& stage, absl::Span<const uint32_t> chosen);

  std::vector<MaitreBlock> View() const { return {measures.View(), marks.View()}; }

  Block measures;
  Block marks;  // Sparse, as they are nearly half of the columns and nearly all zero.
};

}  // namespace maitre
