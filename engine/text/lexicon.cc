#include "engine/text/lexicon.h"

#include <algorithm>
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

// The readings of words that were met before. Thread-safe.
class Lexicon::Memory {
 public:
  // Sets the readings that it knows, and gives the ids of the other short words.
  std::vector<uint32_t> Recall(const Spellings& words, std::vector<Reading>& readings) const {
    constexpr uint32_t kAhead = 16;
    std::vector<uint32_t> unknown;
    const std::shared_lock lock(mutex_);
    const std::vector<uint32_t> places = words_.FindEach(words);
    for (uint32_t id = 0; id < places.size(); ++id) {
      if (id + kAhead < places.size()) __builtin_prefetch(readings_.data() + places[id + kAhead]);
      if (places[id] < readings_.size()) {
        readings[id] = readings_[places[id]];
      } else if (words.is_short(id)) {
        unknown.push_back(id);
      }
    }
    return unknown;
  }

  // Once full it starts again, and soon has the common words back. It does not wait for readers.
  void Learn(const Spellings& words, absl::Span<const Reading> readings,
             absl::Span<const uint32_t> ids) {
    if (ids.empty() || ids.size() > kMostWords / 8) return;
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return;
    if (words_.size() + ids.size() >= kMostWords) {
      words_ = Spellings();
      readings_.clear();
    }
    for (const uint32_t id : ids) {
      if (words_.Add(words[id]) == readings_.size()) readings_.push_back(readings[id]);
    }
  }

 private:
  // About the distinct words of 300,000 real reviews.
  static constexpr size_t kMostWords = 1 << 17;

  mutable std::shared_mutex mutex_;
  Spellings words_;
  std::vector<Reading> readings_;
};

Lexicon::Lexicon(Spellings spellings)
    : spellings_(std::move(spellings)), readings_(spellings_.size()), words_(spellings_.size()) {
  ReadShortWords();
  for (uint32_t id = 0; id < spellings_.size(); ++id) {
    const absl::string_view word = spellings_[id];
    if (spellings_.is_short(id)) {
      const auto& [stem, hash, stem_hash] = readings_[id];
      words_[id] = {View(word), View(stem.text()), hash, stem_hash, id};
    } else {
      const std::string& stem = long_stems_.emplace_front(Stem(word));
      words_[id] = {View(word), View(stem), HashOf(word), HashOf(stem), id};
    }
  }
  LinkStems();
}

void Lexicon::ReadShortWords() {
  static Memory& memory = *new Memory;
  const std::vector<uint32_t> unknown = memory.Recall(spellings_, readings_);
  ParallelFor((unknown.size() + kWordsPerTask - 1) / kWordsPerTask, [&](size_t task) {
    for (const uint32_t id : absl::MakeSpan(unknown).subspan(task * kWordsPerTask, kWordsPerTask)) {
      // A stem is longer than its word only where both have a few letters.
      const std::string stem = Stem(spellings_[id]);
      readings_[id] = {ShortWord::Of(stem).value(), HashOf(spellings_[id]), HashOf(stem)};
    }
  });
  memory.Learn(spellings_, readings_, unknown);
}

void Lexicon::LinkStems() {
  // The first word of each stem, in a table so sparse that it is seldom past the first slot tried.
  // A word's `stem` starts as its own id, which is below an empty slot and above any that is held.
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
