#pragma once

#include <list>
#include <mutex>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace maitre {

// The most recently used values, up to a fixed number. Safe to call from many threads.
template <typename Key, typename Value>
class RecentCache {
 public:
  explicit RecentCache(size_t capacity) : capacity_(capacity) {}

  std::optional<Value> Find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = positions_.find(key);
    if (found == positions_.end()) return std::nullopt;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->second;
  }

  // A key that is there already keeps its value.
  void Add(const Key& key, Value value) {
    const std::lock_guard lock(mutex_);
    if (positions_.contains(key)) return;
    entries_.emplace_front(key, std::move(value));
    positions_[key] = entries_.begin();
    if (entries_.size() > capacity_) {
      positions_.erase(entries_.back().first);
      entries_.pop_back();
    }
  }

 private:
  using Entries = std::list<std::pair<Key, Value>>;

  const size_t capacity_;
  std::mutex mutex_;
  Entries entries_;  // Most recent first.
  absl::flat_hash_map<Key, typename Entries::iterator> positions_;
};

}  // namespace maitre
