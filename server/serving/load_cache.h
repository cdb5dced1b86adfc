#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "engine/records/status.h"

namespace maitre {

// Immutable values that are slow to load and slow to free, each with a member `bytes`. Callers who
// want the same one share one load, and a load holds up nobody else. Only Sweep gives up a value,
// so letting go of any other handle is quick. Safe to call from many threads.
template <typename Key, typename Value>
class LoadCache {
 public:
  // Keeps its value alive even after the cache has dropped it.
  using Handle = std::shared_ptr<const Value>;

  // Null unless the value has been loaded. Never waits for a load. Counts as a use.
  Handle Find(const Key& key) const {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end()) return nullptr;
    found->second.last_use = ++uses_;
    return found->second.value;
  }

  // `load` gives a StatusOr of a pointer that owns the value. A failure is not remembered.
  template <typename Load>
  absl::StatusOr<Handle> FindOrLoad(const Key& key, Load load) {
    const std::shared_ptr<std::mutex> turn = TurnFor(key);
    const std::lock_guard loading(*turn);
    if (Handle found = Find(key)) return found;
    ASSIGN_OR_RETURN(Handle loaded, load());
    const std::lock_guard lock(mutex_);
    entries_[key] = {loaded, ++uses_};
    return loaded;
  }

  // The least recently used first.
  std::vector<Handle> Values() const {
    std::vector<Handle> values;
    const std::lock_guard lock(mutex_);
    for (const Key& key : KeysByUse()) values.push_back(entries_.at(key).value);
    return values;
  }

  void Drop(const Key& key) {
    const std::lock_guard lock(mutex_);
    if (auto node = entries_.extract(key)) dropped_.push_back(std::move(node.mapped().value));
  }

  // Drops the least recently used until the rest fit or only one is left. Gives how many went.
  int Shrink(int64_t budget) {
    const std::lock_guard lock(mutex_);
    int64_t bytes = 0;
    for (const auto& [key, entry] : entries_) bytes += entry.value->bytes;
    int count = 0;
    for (const Key& key : KeysByUse()) {
      if (bytes <= budget || entries_.size() == 1) break;
      bytes -= dropped_.emplace_back(std::move(entries_.extract(key).mapped().value))->bytes;
      ++count;
    }
    return count;
  }

  // Gives up the dropped values that nobody holds any more, for the caller to free.
  std::vector<Handle> Sweep() {
    std::vector<Handle> unused;
    const std::lock_guard lock(mutex_);
    for (Handle& value : dropped_) {
      if (value.use_count() == 1) unused.push_back(std::move(value));
    }
    std::erase(dropped_, nullptr);
    absl::erase_if(turns_, [](const auto& turn) { return turn.second.expired(); });
    return unused;
  }

 private:
  struct Entry {
    Handle value;
    mutable uint64_t last_use;
  };

  std::shared_ptr<std::mutex> TurnFor(const Key& key) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<std::mutex> turn = turns_[key].lock();
    if (!turn) turns_[key] = turn = std::make_shared<std::mutex>();
    return turn;
  }

  // The mutex must be held.
  std::vector<Key> KeysByUse() const {
    std::vector<Key> keys;
    for (const auto& [key, entry] : entries_) keys.push_back(key);
    std::ranges::sort(keys, {}, [&](const Key& key) { return entries_.at(key).last_use; });
    return keys;
  }

  mutable std::mutex mutex_;
  mutable uint64_t uses_ = 0;
  absl::flat_hash_map<Key, Entry> entries_;
  absl::flat_hash_map<Key, std::weak_ptr<std::mutex>> turns_;  // Held for the time of a load.
  std::vector<Handle> dropped_;
};

}  // namespace maitre
