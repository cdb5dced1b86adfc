#include "plugins/features/term_counter.h"

#include <algorithm>

namespace maitre::plugins {

void TermCounter::AddWords(std::span<const uint32_t> words, const WordTable& ids) {
  words_.resize(corpus_.word_count + 1);
  seen_.resize(std::max(seen_.size(), seen_count_ + words.size()));
  size_t seen = seen_count_;
  for (const uint32_t word : words) {
    Tally& tally = words_[seen_[seen] = ids[word]];
    seen += tally.count == 0;
    Count(tally);
  }
  seen_count_ = seen;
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
