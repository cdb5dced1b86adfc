#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "maitre/component.h"
#include "plugins/features/vocabulary.h"

namespace maitre::plugins {

// One to three words, by their ids in one corpus.
struct Term {
  static constexpr uint32_t kNone = UINT32_MAX;

  uint32_t first;
  uint32_t second = kNone;
  uint32_t third = kNone;

  bool operator==(const Term&) const = default;
  template <typename H>
  friend H AbslHashValue(H hash, const Term& term) {
    return H::combine(std::move(hash), uint64_t{term.first} << 32 | term.second, term.third);
  }
};

struct TermCount {
  Term term;
  uint32_t count;
};

// Counts the terms of one row after another.
class TermCounter {
 public:
  // Unless `every_use`, a term counts once for each review that holds it.
  TermCounter(size_t word_count, bool every_use) : every_use_(every_use), word_count_(word_count) {}

  void StartReview() { ++review_; }

  // Counts single words, by way of `ids`, which maps a word to the one to count in its place or to
  // word_count to pass over it. This is the innermost loop of training, and has no branch.
  void AddWords(std::span<const uint32_t> words, const std::vector<uint32_t>& ids);

  void Add(const Term& term) {
    const auto [found, is_new] = positions_.try_emplace(term, phrases_.size());
    if (is_new) phrases_.emplace_back(term, Tally{});
    Count(phrases_[found->second].second);
  }

  // The row's terms, in an order that depends on its text alone. Starts the next row.
  std::vector<TermCount> TakeRow();

 private:
  struct Tally {
    uint32_t count = 0;
    uint32_t last_review = 0;
  };

  void Count(Tally& tally) const {
    tally.count += static_cast<uint32_t>(every_use_) | (tally.last_review != review_);
    tally.last_review = review_;
  }

  bool every_use_;
  size_t word_count_;
  uint32_t review_ = 0;
  std::vector<Tally> words_;  // By id.
  std::vector<uint32_t> seen_;
  size_t seen_count_ = 0;
  std::vector<std::pair<Term, Tally>> phrases_;
  absl::flat_hash_map<Term, uint32_t> positions_;
};

// An extractor with a column for each term that enough training rows hold.
class TermExtractor : public sdk::Component {
 public:
  void Fit(const sdk::Call& call) override;
  void Apply(const sdk::Call& call) const override;
  void Transfer(sdk::State& state) override { state(vocabulary_); }
  std::string ColumnName(uint32_t column) const override { return vocabulary_.name(column); }

 protected:
  // Finds the terms of one review. Called from many threads.
  using Reader = std::function<void(const MaitreReview&, TermCounter&)>;

  // A subclass's parameters, followed by those that every term extractor has.
  static std::vector<MaitreParameter> Parameters(std::vector<MaitreParameter> own);

  // With `stems`, terms are made of MaitreWord.stem ids, and are known by their stems.
  TermExtractor(const sdk::Settings& settings, bool stems);

  bool stems() const { return stems_; }

  virtual Reader ReaderFor(const MaitreCorpus& corpus) const = 0;

 private:
  // Calls take(row, its terms) for each row, from many threads.
  void Count(const sdk::Call& call,
             const std::function<void(size_t, std::vector<TermCount>)>& take) const;
  std::vector<sdk::Entry> Entries(const MaitreCorpus& corpus, const MaitreRow& row,
                                  const std::vector<TermCount>& terms) const;
  uint64_t HashOf(const MaitreCorpus& corpus, const Term& term) const;
  std::string NameOf(const MaitreCorpus& corpus, const Term& term) const;

  bool stems_;
  std::string count_;
  uint32_t min_rows_;
  size_t max_terms_;
  Vocabulary vocabulary_;
};

}  // namespace maitre::plugins
