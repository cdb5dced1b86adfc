#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace maitre {

// A word of up to 15 bytes, padded with zeros, so that it is hashed and compared as two numbers.
struct ShortWord {
  static constexpr size_t kLongest = 15;
  static_assert(std::endian::native == std::endian::little);

  // None if the word is longer.
  static std::optional<ShortWord> Of(absl::string_view word);

  absl::string_view text() const {
    // Both halves are measured, because a branch on which one ends the word would often be
    // mispredicted.
    const int size = (std::bit_width(halves[0]) + 7) / 8 + (std::bit_width(halves[1]) + 7) / 8;
    return {reinterpret_cast<const char*>(halves.data()), static_cast<size_t>(size)};
  }

  bool operator==(const ShortWord& other) const {
    return ((halves[0] ^ other.halves[0]) | (halves[1] ^ other.halves[1])) == 0;
  }

  std::array<uint64_t, 2> halves;
};

// A hash table that numbers distinct words from 0, in the order in which they are first added.
// Words must not contain a zero byte.
class WordTable {
 public:
  WordTable() : WordTable(0) {}
  explicit WordTable(size_t expected_words);

  uint32_t size() const { return size_; }

  // Valid until a word is added.
  absl::string_view operator[](uint32_t id) const {
    return IsLong(words_[id]) ? long_words_[words_[id].halves[0]] : words_[id].text();
  }

  bool is_short(uint32_t id) const { return !IsLong(words_[id]); }

  // Gives the word's id.
  uint32_t Add(absl::string_view word);
  // Writes each word's id.
  void Add(absl::Span<const ShortWord> words, uint32_t* ids);

  // For each word of `other`, returns its id in this table, or size() if it is absent or long.
  std::vector<uint32_t> FindEach(const WordTable& other) const;

 private:
  static constexpr uint32_t kEmpty = UINT32_MAX;
  // A long word is stored as a ShortWord whose first half is its index in long_words_, and whose
  // second half is this value, which no short word has.
  static constexpr uint64_t kLongMark = UINT64_MAX;

  static bool IsLong(const ShortWord& word) { return word.halves[1] == kLongMark; }

  size_t SlotOf(const ShortWord& word) const {
    return (word.halves[0] * multipliers_[0] + word.halves[1] * multipliers_[1]) >> shift_;
  }

  void Prefetch(const ShortWord& word) const { __builtin_prefetch(&slots_[SlotOf(word)]); }
  size_t After(size_t slot) const { return (slot + 1) & (slots_.size() - 1); }

  void Reserve(size_t words);

  uint32_t size_ = 0;
  std::vector<ShortWord> words_;  // By id, and then room for more.
  std::vector<uint32_t> slots_;   // Ids. Their number is a power of two.
  uint64_t shift_ = 0;
  // These differ in each process, so that nobody can write a text whose words all collide.
  std::array<uint64_t, 2> multipliers_;
  std::vector<std::string> long_words_;
  absl::flat_hash_map<std::string, uint64_t> long_places_;
};

}  // namespace maitre
