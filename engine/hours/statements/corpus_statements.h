#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/hours/statements/statement.h"
#include "engine/records/snapshot.h"
#include "engine/text/corpus.h"

namespace maitre {

// All that the reviews of a corpus state. It keeps no text, so it may outlive both the corpus and
// the snapshot.
class CorpusStatements {
 public:
  // `corpus` must have been made from the same `businesses`, with no review hidden, and must still
  // have its text. Reads on all cores. `visits` adds those of Statement::kVisit, which only
  // evidence needs.
  CorpusStatements(const Snapshot& snapshot, absl::Span<const uint32_t> businesses,
                   const Corpus& corpus, bool visits = false);

  // Those of a row's reviews, in the corpus's order.
  std::vector<Remark> Of(const MaitreRow& row) const;

 private:
  struct Restaurant {
    std::vector<Remark> remarks;
    uint32_t review_count = 0;
  };

  std::vector<Restaurant> restaurants_;
};

}  // namespace maitre
