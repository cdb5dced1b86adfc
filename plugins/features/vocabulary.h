#pragma once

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
  size_t size() const { return hashes_.size(); }
  const std::string& name(uint32_t column) const { return names_[column]; }

  // Adds a column, unless there is one with this hash.
  void Add(uint64_t hash, std::string name) {
    if (!columns_.try_emplace(hash, size()).second) return;
    hashes_.push_back(hash);
    names_.push_back(std::move(name));
  }

  // For a Find that is soon to come.
  void Prefetch(uint64_t hash) const { columns_.prefetch(hash); }

  std::optional<uint32_t> Find(uint64_t hash) const {
    const auto found = columns_.find(hash);
    return found == columns_.end() ? std::nullopt : std::optional(found->second);
  }

  void Transfer(sdk::State& state) {
    state(hashes_, names_);
    if (!state.loading()) return;
    columns_.reserve(size());
    for (uint32_t column = 0; column < size(); ++column) columns_[hashes_[column]] = column;
  }

 private:
  std::vector<uint64_t> hashes_;
  std::vector<std::string> names_;
  ByHash<uint32_t> columns_;
};

}  // namespace maitre::plugins
