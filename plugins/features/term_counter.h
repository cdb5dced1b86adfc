#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "maitre/hash.h"
#include "plugins/features/vocabulary.h"
#include "plugins/features/word_table.h"

namespace maitre::plugins {

// One to three words, by their ids in one corpus.
struct Term {
  static constexpr uint32_t kNone = UINT32_MAX;

  uint32_t first;
  uint32_t second = kNone;
  uint32_t third = kNone;

  bool is_word() const { return second == kNone; }

  bool operator==(const Term&) const = default;
  template <typename H>
  friend H AbslHashValue(H hash, const Term& term) {
    return H::combine(std::move(hash), uint64_t{term.first} << 32 | term.second, term.third);
  }
};

// What a state knows a term by.
inline uint64_t HashOf(const MaitreCorpus& corpus, bool stems, const Term& term) {
  const auto field = stems ? &MaitreWord::stem_hash : &MaitreWord::hash;
  uint64_t hash = corpus.words[term.first].*field;
  if (term.second != Term::kNone) hash = sdk::Combine(hash, corpus.words[term.second].*field);
  if (term.third != Term::kNone) hash = sdk::Combine(hash, corpus.words[term.third].*field);
  return hash;
}

struct TermCount {
  Term term;
  uint32_t count;
};

// Counts the terms of one row after another.
class TermCounter {
 public:
  // Unless `every_use`, a term counts once for each review that holds it. If there is a `known`
  // vocabulary, phrases outside it are passed over.
  TermCounter(const MaitreCorpus& corpus, bool stems, bool every_use, const Vocabulary* known)
      : corpus_(corpus), stems_(stems), every_use_(every_use), known_(known) {}

  void StartReview() { ++review_; }

  // Counts single words, by way of `ids`, which maps a word to the one to count in its place or to
  // word_count to pass over it. This is the innermost loop of training.
  void AddWords(std::span<const uint32_t> words, const WordTable& ids);

  void Add(const Term& term) {
    const uint64_t hash = HashOf(corpus_, stems_, term);
    if (known_ != nullptr && !known_->Find(hash)) return;
    const auto [found, is_new] = positions_.try_emplace(hash, phrases_.size());
    if (is_new) phrases_.emplace_back(term, Tally{});
    phrases_[found->second].second.Count(every_use_, review_);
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

  const MaitreCorpus& corpus_;
  bool stems_;
  bool every_use_;
  const Vocabulary* known_;
  uint32_t review_ = 0;
  std::vector<Tally> words_;  // By id.
  std::vector<uint32_t> seen_;
  size_t seen_count_ = 0;
  std::vector<std::pair<Term, Tally>> phrases_;
  ByHash<uint32_t> positions_;
};

}  // namespace maitre::plugins
