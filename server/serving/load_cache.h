#pragma once

#include <memory>
#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "engine/records/status.h"

namespace maitre {

// Immutable values that are slow to load. Callers who want the same one share one load, and a load
// holds up nobody else. A failure is not remembered. Safe to call from many threads.
template <typename Key, typename Value>
class LoadCache {
 public:
  // Keeps its value alive even after the cache has dropped it.
  using Handle = std::shared_ptr<const Value>;

  // Null unless the value has been loaded. Never waits for a load.
  Handle Find(const Key& key) const {
    const std::lock_guard lock(mutex_);
    const auto found = slots_.find(key);
    return found == slots_.end() ? nullptr : found->second->value;
  }

  // `load` gives a StatusOr of a pointer that owns the value.
  template <typename Load>
  absl::StatusOr<Handle> FindOrLoad(const Key& key, Load load) {
    const std::shared_ptr<Slot> slot = SlotFor(key);
    const std::lock_guard loading(slot->loading);
    if (!slot->value) {
      ASSIGN_OR_RETURN(Handle loaded, load());
      const std::lock_guard lock(mutex_);
      slot->value = std::move(loaded);
    }
    return slot->value;
  }

  template <typename Predicate>
  void KeepOnly(Predicate wanted) {
    Slots before;  // Freeing a value takes time, so it happens after the lock is released.
    const std::lock_guard lock(mutex_);
    before.swap(slots_);
    for (const auto& [key, slot] : before) {
      if (wanted(key)) slots_.emplace(key, slot);
    }
  }

 private:
  struct Slot {
    std::mutex loading;
    Handle value;  // Written under both mutexes, so either allows reading it.
  };
  using Slots = absl::flat_hash_map<Key, std::shared_ptr<Slot>>;

  std::shared_ptr<Slot> SlotFor(const Key& key) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Slot>& slot = slots_[key];
    if (!slot) slot = std::make_shared<Slot>();
    return slot;
  }

  mutable std::mutex mutex_;
  Slots slots_;
};

}  // namespace maitre
