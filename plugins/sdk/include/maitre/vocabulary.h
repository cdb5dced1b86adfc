#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "maitre/state.h"

namespace maitre::plugins {

// A map whose keys are hashes already.
template <typename Value>
using ByHash = absl::flat_hash_map<uint64_t, Value, std::identity>;

// The columns of an extractor: each has a name, and is found by a hash.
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

  // For a look-up that is soon to come.
  void Prefetch(uint64_t hash) const { __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]); }

  // Or kUnknown. It does not branch on which, as for the phrases of a text that is a toss-up.
  uint32_t ColumnOf(uint64_t hash) const { return slots_[SlotOf(hash)] - 1; }

  std::optional<uint32_t> Find(uint64_t hash) const {
    const uint32_t column = ColumnOf(hash);
    return column == kUnknown ? std::nullopt : std::optional(column);
  }

  void Transfer(sdk::State& state) {
    state(hashes_, names_);
    if (state.loading()) Index();
  }

 private:
  // So sparse a table seldom has another hash's column in the first slot tried.
  static constexpr size_t kSlotsPerColumn = 8;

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

  std::vector<uint64_t> hashes_ = {0};  // A blank for empty slots to read, then each column's.
  std::vector<std::string> names_;
  std::vector<uint32_t> slots_ = {0};  // Positions in hashes_. Their number is a power of two.
};

}  // namespace maitre::plugins
