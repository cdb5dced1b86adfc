#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/pipeline/block.h"
#include "engine/records/snapshot.h"
#include "engine/text/corpus.h"

namespace maitre {

// The positions of the restaurants that list hours. FAILED_PRECONDITION if they are too few to
// learn from, or have no review text.
absl::StatusOr<std::vector<uint32_t>> ListedRestaurants(const Snapshot& snapshot);

// Restaurants whose hours are known, as rows of a corpus that must outlive them.
struct Examples {
  // The corpus was made of these businesses.
  static Examples Of(const Snapshot& snapshot, absl::Span<const uint32_t> businesses,
                     const Corpus& corpus);

  const MaitreCorpus* corpus;
  std::vector<MaitreRow> rows;
  std::vector<const v1::Business*> businesses;
  Labels weeks;  // 168 outputs.

  size_t size() const { return rows.size(); }
  Examples Select(absl::Span<const uint32_t> chosen) const;
};

}  // namespace maitre
