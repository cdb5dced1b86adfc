#pragma once

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/pipeline/block.h"

namespace maitre {

// The combiner's features: a row for each hour of each restaurant, 168 in a run.
//
// It has each view's score for the hour, and its means over that working day and over that hour of
// all days; the first view's scores for the two hours on either side; the day and the hour; the
// number of reviews; and the clues. A dense block of clues whose width is a multiple of 168 is read
// as that many values for each hour. Any other is the same for every hour.
absl::StatusOr<Block> HourTable(absl::Span<const MaitreRow> restaurants,
                                absl::Span<const Block> views, absl::Span<const MaitreBlock> clues);

}  // namespace maitre
