#include "engine/text/spellings.h"

#include <algorithm>

#include "absl/hash/hash.h"
#include "maitre/hash.h"

namespace maitre {
namespace {

// So sparse a table seldom has another word in the first slot tried.
constexpr size_t kSlotsPerWord = 4;
// A table of no more slots stays in the cache.
constexpr size_t kNearSlots = 1 << 15;
// What this many look-ups fetch stays in the first cache.
constexpr size_t kFoundAtOnce = 128;

uint64_t SecretOddNumber(int which) { return sdk::Scramble(absl::Hash<int>()(which)) | 1; }

}  // namespace

std::optional<ShortWord> ShortWord::Of(absl::string_view word) {
  if (word.size() > kLongest) return std::nullopt;
  ShortWord padded = {};
  word.copy(reinterpret_cast<char*>(padded.halves.data()), word.size());
  return padded;
}

Spellings::Spellings(size_t expected_words) : multipliers_{SecretOddNumber(0), SecretOddNumber(1)} {
  Reserve(expected_words);
}

uint32_t Spellings::Add(absl::string_view word) {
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

// In a short text it is a toss-up whether a word is new, so this does not branch on that: each word
// is written as the next one, and stays if its slot was empty.
void Spellings::Add(absl::Span<const ShortWord> words, uint32_t* __restrict ids) {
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
      // In arithmetic, as the compiler would turn a choice back into a branch.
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

std::vector<uint32_t> Spellings::FindEach(const Spellings& other) const {
  std::vector<uint32_t> ids(other.size());
  // Both steps of a look-up may miss the cache. In a loop for each step, the misses overlap.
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

void Spellings::Reserve(size_t words) {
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
