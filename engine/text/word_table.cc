#include "engine/text/word_table.h"

#include <algorithm>

#include "absl/hash/hash.h"
#include "maitre/hash.h"

namespace maitre {
namespace {

// With this many slots for each word, collisions are rare.
constexpr size_t kSlotsPerWord = 4;
// A table with at most this many slots stays in the cache, and needs no prefetching.
constexpr size_t kNearSlots = 1 << 15;
// The memory that this many look-ups prefetch fits in the L1 cache.
constexpr size_t kFoundAtOnce = 128;

uint64_t SecretOddNumber(int which) { return sdk::Scramble(absl::Hash<int>()(which)) | 1; }

}  // namespace

std::optional<ShortWord> ShortWord::Of(absl::string_view word) {
  if (word.size() > kLongest) return std::nullopt;
  ShortWord padded = {};
  word.copy(reinterpret_cast<char*>(padded.halves.data()), word.size());
  return padded;
}

WordTable::WordTable(size_t expected_words) : multipliers_{SecretOddNumber(0), SecretOddNumber(1)} {
  Reserve(expected_words);
}

uint32_t WordTable::Add(absl::string_view word) {
  std::optional<ShortWord> key = ShortWord::Of(word);
  if (!key) {
    const auto [found, is_new] = long_places_.try_emplace(word, long_words_.size());
    if (is_new) long_words_.emplace_back(word);
    key = {{found->second, kLongMark}};
  }
  uint32_t id = 0;
  Add({&*key, 1}, &id);
  return id;
}

// In a short text, a branch on whether a word is new would often be mispredicted. So every word is
// written to the next free id, which is used up only if the word's slot was empty.
void WordTable::Add(absl::Span<const ShortWord> words, uint32_t* __restrict ids) {
  if (size_ + words.size() >= words_.size()) Reserve(size_ + words.size());
  if (slots_.size() > kNearSlots) {
    for (const ShortWord& word : words) Prefetch(word);
  }
  uint32_t* __restrict const slots = slots_.data();
  ShortWord* __restrict const known = words_.data();
  uint32_t next = size_;
  for (const ShortWord word : words) {
    known[next] = word;
    for (size_t at = SlotOf(word);; at = After(at)) {
      // This uses bit masks, because the compiler would turn a conditional into a branch.
      const uint32_t empty = static_cast<int32_t>(slots[at]) >> 31;
      const uint32_t id = slots[at] & (next | ~empty);
      if (known[id] != word) [[unlikely]]
        continue;
      *ids++ = slots[at] = id;
      next -= empty;
      break;
    }
  }
  size_ = next;
}

std::vector<uint32_t> WordTable::FindEach(const WordTable& other) const {
  std::vector<uint32_t> ids(other.size());
  // A look-up reads a slot and then a word, and both may miss the cache. Prefetching each step for
  // a whole batch lets the misses overlap.
  for (size_t first = 0; first < ids.size(); first += kFoundAtOnce) {
    const auto some = absl::MakeSpan(other.words_.data(), ids.size()).subspan(first, kFoundAtOnce);
    for (const ShortWord& word : some) Prefetch(word);
    for (const ShortWord& word : some)
      __builtin_prefetch(&words_[std::min(slots_[SlotOf(word)], size_)]);
    uint32_t* id = &ids[first];
    for (const ShortWord& word : some) {
      size_t at = SlotOf(word);
      while (slots_[at] != kEmpty && words_[slots_[at]] != word) at = After(at);
      *id++ = IsLong(word) ? size_ : std::min(slots_[at], size_);
    }
  }
  return ids;
}

void WordTable::Reserve(size_t words) {
  words_.resize(std::bit_ceil(words + 1));
  slots_.assign(kSlotsPerWord * words_.size(), kEmpty);
  shift_ = 64 - std::countr_zero(slots_.size());
  for (uint32_t id = 0; id < size_; ++id) {
    size_t at = SlotOf(words_[id]);
    while (slots_[at] != kEmpty) at = After(at);
    slots_[at] = id;
  }
}

}  // namespace maitre
