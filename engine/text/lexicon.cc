#include "engine/text/lexicon.h"

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "absl/hash/hash.h"
#include "engine/parallel.h"
#include "engine/text/stemmer.h"
#include "maitre/hash.h"

namespace maitre {
namespace {

constexpr size_t kWordsPerTask = 4096;

uint64_t HashOf(absl::string_view text) { return sdk::Hash({text.data(), text.size()}); }

}  // namespace

// A cache of the stems and hashes of short words. Thread-safe.
class Lexicon::Cache {
 public:
  // Sets `analyses` for the cached words, and returns the ids of the short words that are not
  // cached.
  std::vector<uint32_t> Lookup(const WordTable& words, std::vector<Analysis>& analyses) const {
    constexpr uint32_t kAhead = 16;
    std::vector<uint32_t> unknown;
    const std::shared_lock lock(mutex_);
    const std::vector<uint32_t> places = words_.FindEach(words);
    for (uint32_t id = 0; id < places.size(); ++id) {
      if (id + kAhead < places.size()) __builtin_prefetch(analyses_.data() + places[id + kAhead]);
      if (places[id] < analyses_.size()) {
        analyses[id] = analyses_[places[id]];
      } else if (words.is_short(id)) {
        unknown.push_back(id);
      }
    }
    return unknown;
  }

  // Adds words to the cache, unless another thread is using it. A full cache is emptied first, and
  // soon has the common words again.
  void Insert(const WordTable& words, absl::Span<const Analysis> analyses,
              absl::Span<const uint32_t> ids) {
    if (ids.empty() || ids.size() > kMaxWords / 8) return;
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return;
    if (words_.size() + ids.size() >= kMaxWords) {
      words_ = WordTable();
      analyses_.clear();
    }
    for (const uint32_t id : ids) {
      if (words_.Add(words[id]) == analyses_.size()) analyses_.push_back(analyses[id]);
    }
  }

 private:
  // About the distinct words of 300,000 real reviews.
  static constexpr size_t kMaxWords = 1 << 17;

  mutable std::shared_mutex mutex_;
  WordTable words_;
  std::vector<Analysis> analyses_;
};

Lexicon::Lexicon(std::vector<WordTable> tables) : tables_(std::move(tables)) {
  for (size_t i = 0; i < tables_.size(); ++i) AddWords(tables_[i], static_cast<Language>(i));
  LinkStems();
}

void Lexicon::AddWords(const WordTable& table, Language language) {
  const std::vector<Analysis>& analyses =
      analyses_.emplace_front(AnalyseShortWords(table, language));
  const uint32_t first = words_.size();
  words_.resize(first + table.size());
  for (uint32_t id = 0; id < table.size(); ++id) {
    const absl::string_view word = table[id];
    if (table.is_short(id)) {
      const auto& [stem, hash, stem_hash] = analyses[id];
      words_[first + id] = {View(word), View(stem.text()), hash, stem_hash, first + id};
    } else {
      const std::string& stem = long_stems_.emplace_front(Stem(word, language));
      words_[first + id] = {View(word), View(stem), HashOf(word), HashOf(stem), first + id};
    }
  }
}

std::vector<Lexicon::Analysis> Lexicon::AnalyseShortWords(const WordTable& table,
                                                          Language language) {
  static auto& caches = *new std::array<Cache, kLanguageCount>;
  Cache& cache = caches[static_cast<size_t>(language)];
  std::vector<Analysis> analyses(table.size());
  const std::vector<uint32_t> unknown = cache.Lookup(table, analyses);
  ParallelFor((unknown.size() + kWordsPerTask - 1) / kWordsPerTask, [&](size_t task) {
    for (const uint32_t id : absl::MakeSpan(unknown).subspan(task * kWordsPerTask, kWordsPerTask)) {
      // The stem is short too: only words of a few letters have a stem that is longer than the
      // word.
      const std::string stem = Stem(table[id], language);
      analyses[id] = {ShortWord::Of(stem).value(), HashOf(table[id]), HashOf(stem)};
    }
  });
  cache.Insert(table, analyses, unknown);
  return analyses;
}

void Lexicon::LinkStems() {
  // Sets each word's `stem` to the id of the first word with the same stem, using an
  // open-addressing table. `stem` starts as the word's own id. That is less than an empty slot and
  // greater than any id in the table, so std::min fills a slot only if it is empty.
  std::vector<uint32_t> firsts(std::bit_ceil(4 * words_.size()), UINT32_MAX);
  const absl::Hash<uint64_t> scatter;
  for (MaitreWord& word : words_) {
    for (size_t at = scatter(word.stem_hash);; ++at) {
      uint32_t& first = firsts[at & (firsts.size() - 1)];
      first = std::min(first, word.stem);
      if (words_[first].stem_hash != word.stem_hash) continue;
      word.stem = first;
      break;
    }
  }
}

}  // namespace maitre
