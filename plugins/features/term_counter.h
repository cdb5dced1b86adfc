#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "maitre/hash.h"
#include "maitre/vocabulary.h"
#include "plugins/features/word_table.h"

namespace maitre::plugins {

// One to three words, by their ids in one corpus.
struct Term {
  static constexpr uint32_t kNone = UINT32_MAX;
  // In `second`, this says that `first` is a vocabulary's column, and stands for its phrase.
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

// What a state knows a term by.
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
  // Unless `every_use`, a term counts once for each review that holds it. If there is a `known`
  // vocabulary, phrases outside it are passed over, and the others are given by their columns.
  TermCounter(const MaitreCorpus& corpus, bool stems, bool every_use, const sdk::Vocabulary* known)
      : corpus_(corpus), stems_(stems), every_use_(every_use), known_(known) {}

  void StartReview() {
    if (!waiting_.empty()) CountWaiting();
    ++review_;
  }

  // Counts single words, by way of `ids`, which maps a word to the one to count in its place or to
  // word_count to pass over it. This is the innermost loop of training.
  void AddWords(std::span<const uint32_t> words, const WordTable& ids);

  void Add(const Term& term) {
    if (known_ == nullptr) return AddUnlisted(term);
    // By its fields, as a copy of the whole would wait for the caller's stores of them.
    Term& waiting = waiting_.emplace_back();
    waiting.first = term.first;
    waiting.second = term.second;
    waiting.third = term.third;
  }

  // The row's terms, in an order that depends on its text alone. Starts the next row.
  std::vector<TermCount> TakeRow();

 private:
  struct Tally {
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
  std::vector<Tally> words_;  // By id.
  std::vector<uint32_t> seen_;
  size_t seen_count_ = 0;
  // With a known vocabulary, phrases are counted as words are, but by their column plus one.
  std::vector<Term> waiting_;          // Those of the review at hand.
  std::vector<uint64_t> keys_;         // Their hashes, and then their columns plus one.
  std::vector<uint64_t> word_hashes_;  // By id: the corpus's, close enough to stay in the cache.
  std::vector<Tally> columns_;
  std::vector<uint32_t> seen_columns_;
  size_t seen_column_count_ = 0;
  std::vector<std::pair<Term, Tally>> phrases_;
  absl::flat_hash_map<uint64_t, uint32_t, std::identity> positions_;  // By hash.
};

}  // namespace maitre::plugins
