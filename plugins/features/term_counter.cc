#include "plugins/features/term_counter.h"

#include <algorithm>

namespace maitre::plugins {

void TermCounter::AddWords(std::span<const uint32_t> words, const PerWordCache& ids) {
  words_.resize(corpus_.word_count + 1);
  seen_.resize(std::max(seen_.size(), seen_count_ + words.size()));
  // Locals, which the compiler need not load again after each store.
  Counter* const counters = words_.data();
  uint32_t* seen = seen_.data() + seen_count_;
  const bool every_use = every_use_;
  const uint32_t review = review_;
  for (const uint32_t word : words) {
    Counter& counter = counters[*seen = ids[word]];
    seen += counter.count == 0;
    counter.Count(every_use, review);
  }
  seen_count_ = seen - seen_.data();
}

void TermCounter::AddUnlisted(const Term& term) {
  const auto [found, is_new] =
      positions_.try_emplace(HashOf(corpus_, stems_, term), phrases_.size());
  if (is_new) phrases_.emplace_back(term, Counter{});
  phrases_[found->second].second.Count(every_use_, review_);
}

void TermCounter::CountWaiting() {
  for (uint32_t word = word_hashes_.size(); word < corpus_.word_count; ++word)
    word_hashes_.push_back(HashOf(corpus_, stems_, {word}));
  const auto hash_of_word = [hashes = word_hashes_.data()](uint32_t word) { return hashes[word]; };
  keys_.resize(waiting_.size());
  for (size_t i = 0; i < keys_.size(); ++i) keys_[i] = HashOf(waiting_[i], hash_of_word);
  known_->LookUp(keys_);
  waiting_.clear();
  columns_.resize(known_->size() + 1);
  // For an unknown phrase, kUnknown + 1 overflows to index 0, whose count is ignored.
  for (uint64_t& key : keys_) __builtin_prefetch(&columns_[key = static_cast<uint32_t>(key + 1)]);
  seen_columns_.resize(std::max(seen_columns_.size(), seen_column_count_ + keys_.size()));
  uint32_t* seen = seen_columns_.data() + seen_column_count_;
  for (const uint64_t key : keys_) {
    Counter& counter = columns_[*seen = key];
    seen += counter.count == 0;
    counter.Count(every_use_, review_);
  }
  seen_column_count_ = seen - seen_columns_.data();
}

std::vector<TermCount> TermCounter::TakeRow() {
  if (!waiting_.empty()) CountWaiting();
  std::vector<TermCount> terms(seen_count_ + seen_column_count_ + phrases_.size());
  TermCount* next = terms.data();
  for (const uint32_t word : std::span(seen_.data(), std::exchange(seen_count_, 0))) {
    *next = {{word}, std::exchange(words_[word].count, 0)};
    next += word != corpus_.word_count;
  }
  for (const uint32_t at : std::span(seen_columns_.data(), std::exchange(seen_column_count_, 0))) {
    *next = {{at - 1, Term::kColumn}, std::exchange(columns_[at].count, 0)};
    next += at != 0;
  }
  for (const auto& [term, counter] : phrases_) *next++ = {term, counter.count};
  terms.resize(next - terms.data());
  positions_.clear();
  positions_.reserve(phrases_.size());
  phrases_.clear();
  return terms;
}

}  // namespace maitre::plugins
