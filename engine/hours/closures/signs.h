// What a restaurant's reviews show of whether it has closed for good.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "engine/hours/statements/statement.h"
#include "engine/records/review.h"
#include "maitre/abi.h"

namespace maitre {

// It points into no corpus or snapshot.
struct ClosureSigns {
  // Terms are hashed into this many columns.
  static constexpr size_t kColumns = 1 << 16;

  struct Term {
    uint16_t column;
    float value;
  };
  // Days since 1970.
  struct Dates {
    int32_t first;
    int32_t last;
  };

  // The stems of its newest reviews, the word pairs near words such as "closed" in all of them, and
  // a few facts, such as its categories and its mean stars.
  std::vector<Term> terms;
  uint32_t review_count = 0;
  std::optional<Dates> dates;  // Of its reviews.

  // The reviews that say that it has closed for good, and the short ones among them. A short review
  // is usually written just to report that, and a long one often means another place.
  uint32_t reports = 0;
  uint32_t short_reports = 0;
  // How many other reviews with text may be newer than the newest firm report, as far as their
  // dates tell. None if there is no such report.
  std::optional<uint32_t> reviews_since;
};

class ClosureReader {
 public:
  // The corpus must outlive it.
  explicit ClosureReader(const MaitreCorpus& corpus);

  // `reviews` are all of the restaurant's, of which the row has those with text. `remarks` are
  // those of the row. Thread-safe.
  ClosureSigns Read(const MaitreRow& row, absl::Span<const Review> reviews,
                    absl::Span<const Remark> remarks) const;

 private:
  const MaitreCorpus& corpus_;
  std::vector<uint8_t> is_cue_;  // By word id.
};

}  // namespace maitre
