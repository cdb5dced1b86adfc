// What a sentence claims about a week, and whether the week bears it out.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/records/week.h"
#include "maitre/abi.h"
#include "plugins/features/time_language.h"

namespace maitre {

// Such as "closed on Mondays" or "we came at 1am".
struct Claim {
  std::vector<int> hours;  // Of the week: those that it speaks for.
  float weight;            // From 0 to 1. A stated time says more than the mention of a meal.
};

// Reads the English sentences of a corpus, which must outlive it.
class ClaimReader {
 public:
  explicit ClaimReader(const MaitreCorpus& corpus)
      : corpus_(corpus), senses_(plugins::SensesOf(corpus)) {}

  // A sentence's claims. None if it does not say when the place is open or was visited, or if the
  // week contradicts any part of it.
  std::vector<Claim> InSupportOf(const Week& week, std::span<const uint32_t> tokens) const;

 private:
  const MaitreCorpus& corpus_;
  std::vector<plugins::Sense> senses_;
};

}  // namespace maitre
