#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/pipeline/block.h"
#include "engine/records/snapshot.h"
#include "engine/text/corpus.h"

namespace maitre {

// Whether a business is a restaurant with hours to learn from.
bool ListsHours(const v1::Business& business);

// Its 168 hours: 1 if open, 0 if closed, NaN if unknown.
std::vector<float> ListedLabels(const v1::Business& business);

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
  // A fit calls this once it has read the corpus for the last time. A selection does not inherit
  // it.
  std::function<void()> release_corpus = [] {};

  size_t size() const { return rows.size(); }
  Examples Select(absl::Span<const uint32_t> chosen) const;

  // How often each hour is open, kept off 0 and 1 by half a restaurant of each kind.
  std::vector<float> BaseRates() const;
};

}  // namespace maitre
