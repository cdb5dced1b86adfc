// Finds what a sentence claims about opening hours, and checks the claims against a predicted week.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/records/week.h"
#include "maitre/abi.h"
#include "maitre/time_phrases.h"

namespace maitre {

// Such as "closed on Mondays" or "we came at 1am".
struct Claim {
  std::vector<int> hours;  // The hours of the week for which it is evidence.
  float weight;            // From 0 to 1. A stated time says more than the mention of a meal.
};

// Reads the English sentences of a corpus, which must outlive it.
class ClaimReader {
 public:
  explicit ClaimReader(const MaitreCorpus& corpus)
      : corpus_(corpus), senses_(sdk::time_phrases::SensesOf(corpus)) {}

  // Returns a sentence's claims. The result is empty if the sentence does not say when the place is
  // open or was visited, or if the week contradicts any part of it.
  std::vector<Claim> InSupportOf(const Week& week, std::span<const uint32_t> tokens) const;

 private:
  const MaitreCorpus& corpus_;
  std::vector<sdk::time_phrases::Sense> senses_;
};

}  // namespace maitre
