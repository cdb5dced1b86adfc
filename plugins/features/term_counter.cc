#include "plugins/features/term_counter.h"

#include <algorithm>

namespace maitre::plugins {

void TermCounter::AddWords(std::span<const uint32_t> words, const WordTable& ids) {
  words_.resize(corpus_.word_count + 1);
  seen_.resize(std::max(seen_.size(), seen_count_ + words.size()));
  // Locals, which the compiler need not load again after each store.
  Tally* const tallies = words_.data();
  uint32_t* seen = seen_.data() + seen_count_;
  const bool every_use = every_use_;
  const uint32_t review = review_;
  for (const uint32_t word : words) {
    Tally& tally = tallies[*seen = ids[word]];
    seen += tally.count == 0;
    tally.Count(every_use, review);
  }
  seen_count_ = seen - seen_.data();
}

std::vector<TermCount> TermCounter::TakeRow() {
  std::vector<TermCount> terms;
  terms.reserve(seen_count_ + phrases_.size());
  for (const uint32_t word : std::span(seen_.data(), std::exchange(seen_count_, 0))) {
    const uint32_t count = std::exchange(words_[word].count, 0);
    if (word != corpus_.word_count) terms.push_back({{word}, count});
  }
  for (const auto& [term, tally] : phrases_) terms.push_back({term, tally.count});
  positions_.clear();
  positions_.reserve(phrases_.size());
  phrases_.clear();
  return terms;
}

}  // namespace maitre::plugins
