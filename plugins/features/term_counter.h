#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "maitre/hash.h"
#include "maitre/vocabulary.h"
#include "plugins/features/per_word_cache.h"

namespace maitre::plugins {

// One to three words, by their ids in one corpus.
struct Term {
  static constexpr uint32_t kNone = UINT32_MAX;
  // If `second` has this value, the term is a known phrase, and `first` is its column in the
  // vocabulary.
  static constexpr uint32_t kColumn = kNone - 1;

  uint32_t first;
  uint32_t second = kNone;
  uint32_t third = kNone;

  bool is_word() const { return second == kNone; }
  bool is_column() const { return second == kColumn; }

  bool operator==(const Term&) const = default;
  template <typename H>
  friend H AbslHashValue(H hash, const Term& term) {
    return H::combine(std::move(hash), uint64_t{term.first} << 32 | term.second, term.third);
  }
};

// The hash that identifies a term in a stored model. Unlike ids, it is the same in every corpus.
inline uint64_t HashOf(const Term& term, const auto& hash_of_word) {
  uint64_t hash = hash_of_word(term.first);
  if (term.second != Term::kNone) hash = sdk::Combine(hash, hash_of_word(term.second));
  if (term.third != Term::kNone) hash = sdk::Combine(hash, hash_of_word(term.third));
  return hash;
}

inline uint64_t HashOf(const MaitreCorpus& corpus, bool stems, const Term& term) {
  const auto field = stems ? &MaitreWord::stem_hash : &MaitreWord::hash;
  return HashOf(term, [&](uint32_t word) { return corpus.words[word].*field; });
}

struct TermCount {
  Term term;
  uint32_t count;
};

// Counts the terms of one row after another.
class TermCounter {
 public:
  // With `every_use`, each use of a term counts, and otherwise each review that contains it. If a
  // `known` vocabulary is given, phrases outside it are skipped, and the others are reported by
  // their columns.
  TermCounter(const MaitreCorpus& corpus, bool stems, bool every_use, const sdk::Vocabulary* known)
      : corpus_(corpus), stems_(stems), every_use_(every_use), known_(known) {}

  void StartReview() {
    if (!waiting_.empty()) CountWaiting();
    ++review_;
  }

  // Counts single words. `ids` maps each word to the id to count for it, or to word_count to skip
  // it. This is the innermost loop of training.
  void AddWords(std::span<const uint32_t> words, const PerWordCache& ids);

  void Add(const Term& term) {
    if (known_ == nullptr) return AddUnlisted(term);
    // Copying field by field is faster: one wide load would stall on the caller's separate stores.
    Term& waiting = waiting_.emplace_back();
    waiting.first = term.first;
    waiting.second = term.second;
    waiting.third = term.third;
  }

  // The row's terms, in an order that depends on its text alone. Starts the next row.
  std::vector<TermCount> TakeRow();

 private:
  struct Counter {
    void Count(bool every_use, uint32_t review) {
      count += static_cast<uint32_t>(every_use) | (std::exchange(last_review, review) != review);
    }

    uint32_t count = 0;
    uint32_t last_review = 0;
  };

  void AddUnlisted(const Term& term);
  void CountWaiting();

  const MaitreCorpus& corpus_;
  bool stems_;
  bool every_use_;
  const sdk::Vocabulary* known_;
  uint32_t review_ = 0;
  std::vector<Counter> words_;  // By id.
  std::vector<uint32_t> seen_;
  size_t seen_count_ = 0;
  // With a known vocabulary, phrases are counted as words are, but by their column plus one.
  std::vector<Term> waiting_;   // The phrases of the current review.
  std::vector<uint64_t> keys_;  // Their hashes, and then their columns plus one.
  // A compact copy of the words' hashes, by id, for the cache's sake.
  std::vector<uint64_t> word_hashes_;
  std::vector<Counter> columns_;
  std::vector<uint32_t> seen_columns_;
  size_t seen_column_count_ = 0;
  std::vector<std::pair<Term, Counter>> phrases_;
  absl::flat_hash_map<uint64_t, uint32_t, std::identity> positions_;  // By hash.
};

}  // namespace maitre::plugins
