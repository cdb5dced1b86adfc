// Finds, from token ids alone, the few sentences that are worth the reader's time.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "maitre/abi.h"

namespace maitre::statements {

// One sentence of a review, or a few that belong together.
struct Passage {
  uint32_t first_byte;
  uint32_t bytes;
  bool only_visit;  // Whether it can tell of nothing but a visit.
};

class Cues {
 public:
  explicit Cues(const MaitreCorpus& corpus);

  // Calls `found` with each passage of one of the corpus's reviews that has both a word for opening
  // or closing and a word for when, in one language. With `visits`, a word for when is enough.
  void Find(const MaitreReview& review, bool visits, absl::FunctionRef<void(Passage)> found) const;

 private:
  std::vector<uint32_t> bits_;  // By word id, with a byte for each language.
};

}  // namespace maitre::statements
