#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "maitre/abi.h"
#include "maitre/state.h"

namespace maitre::sdk {

// The columns of an extractor: each has a name, and is found by a hash of maitre/hash.h.
class Vocabulary {
 public:
  static constexpr uint32_t kUnknown = UINT32_MAX;

  size_t size() const { return names_.size(); }
  const std::string& name(uint32_t column) const { return names_[column]; }

  // Adds a column, unless there is one with this hash.
  void Add(uint64_t hash, std::string name) {
    uint32_t& slot = slots_[SlotOf(hash)];
    if (slot != 0) return;
    slot = hashes_.size();
    hashes_.push_back(hash);
    names_.push_back(std::move(name));
    if (size() * kSlotsPerColumn > slots_.size()) Index();
  }

  // The column with this hash, or kUnknown. It avoids a branch on which, because about half of the
  // phrases in a text are unknown and the branch would often be mispredicted.
  uint32_t ColumnOf(uint64_t hash) const { return slots_[SlotOf(hash)] - 1; }

  // Replaces each hash by its ColumnOf. Both steps of a look-up may miss the cache; in a loop for
  // each step, the misses overlap.
  void LookUp(std::span<uint64_t> hashes) const {
    const size_t mask = slots_.size() - 1;
    for (size_t first = 0; first < hashes.size(); first += kAtOnce) {
      const auto some = hashes.subspan(first, std::min(kAtOnce, hashes.size() - first));
      for (const uint64_t hash : some) __builtin_prefetch(&slots_[hash & mask]);
      for (const uint64_t hash : some) __builtin_prefetch(&hashes_[slots_[hash & mask]]);
      for (uint64_t& hash : some) hash = ColumnOf(hash);
    }
  }

  // The column of each word of a corpus. `hash` selects the word's own hash or its stem's.
  std::vector<uint32_t> ColumnsOf(const MaitreCorpus& corpus, uint64_t MaitreWord::*hash) const {
    std::vector<uint64_t> keys(corpus.word_count);
    for (size_t word = 0; word < keys.size(); ++word) keys[word] = corpus.words[word].*hash;
    LookUp(keys);
    return {keys.begin(), keys.end()};
  }

  std::optional<uint32_t> Find(uint64_t hash) const {
    const uint32_t column = ColumnOf(hash);
    return column == kUnknown ? std::nullopt : std::optional(column);
  }

  void Transfer(State& state) {
    state(hashes_, names_);
    if (state.loading()) Index();
  }

 private:
  // The table is this sparse so that the first slot tried seldom holds another hash.
  static constexpr size_t kSlotsPerColumn = 8;
  // The memory that this many look-ups prefetch fits in the L1 cache.
  static constexpr size_t kAtOnce = 128;

  // The slot with this hash's column, or else the empty one that would take it.
  size_t SlotOf(uint64_t hash) const {
    for (size_t at = hash;; ++at) {
      at &= slots_.size() - 1;
      if (std::min<uint64_t>(slots_[at], hashes_[slots_[at]] ^ hash) == 0) [[likely]]
        return at;
    }
  }

  void Index() {
    slots_.assign(std::bit_ceil(hashes_.size() * kSlotsPerColumn), 0);
    for (uint32_t i = 1; i < hashes_.size(); ++i) slots_[SlotOf(hashes_[i])] = i;
  }

  std::vector<uint64_t> hashes_ = {0};  // A dummy for empty slots, then each column's hash.
  std::vector<std::string> names_;
  std::vector<uint32_t> slots_ = {0};  // Positions in hashes_. Their number is a power of two.
};

}  // namespace maitre::sdk
