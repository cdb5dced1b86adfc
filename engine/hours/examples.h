#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/pipeline/block.h"
#include "engine/records/snapshot.h"
#include "engine/text/corpus.h"

namespace maitre {

class CorpusStatements;

// Whether a business is a restaurant with hours to learn from.
bool ListsHours(const v1::Business& business);

// A business's 168 labels: 1 if open, 0 if closed, and NaN if unknown.
std::vector<float> ListedLabels(const v1::Business& business);

// The positions of the restaurants that list hours. FAILED_PRECONDITION if they are too few to
// learn from, or have no review text.
absl::StatusOr<std::vector<uint32_t>> ListedRestaurants(const Snapshot& snapshot);

// Restaurants whose hours are known, as rows of a corpus that must outlive them.
struct Examples {
  // `corpus` must have been made from the same `businesses`, and must still have its text.
  static Examples Of(const Snapshot& snapshot, absl::Span<const uint32_t> businesses,
                     const Corpus& corpus);

  const MaitreCorpus* corpus;
  std::vector<MaitreRow> rows;
  std::vector<const v1::Business*> businesses;
  Labels weeks;  // 168 outputs.
  // What the reviews of the whole corpus state.
  std::shared_ptr<const CorpusStatements> statements;
  // An estimator calls this when it no longer needs the corpus, so that the owner can free it.
  // Select does not copy it.
  std::function<void()> release_corpus = [] {};

  size_t size() const { return rows.size(); }
  Examples Select(absl::Span<const uint32_t> chosen) const;

  // The share of restaurants that are open in each hour, smoothed by adding half an open and half a
  // closed restaurant.
  std::vector<float> BaseRates() const;
};

}  // namespace maitre
