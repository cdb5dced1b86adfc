// Finds, from token ids alone, the few sentences that are worth the reader's time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "maitre/abi.h"

namespace maitre::statements {

// What a word hints at. cues.cc defines the bits, and has the table of words and pairs.
struct WordCues {
  uint32_t alone = 0;
  uint16_t position = 0;  // In that table.
  bool starts_pair = false;
  bool ends_pair = false;
};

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
  // The cues in a run of words.
  uint32_t Of(std::span<const uint32_t> tokens) const;

  std::vector<WordCues> words_;  // By word id.
};

}  // namespace maitre::statements
