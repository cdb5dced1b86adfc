#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

#include "maitre/call.h"

namespace maitre::plugins {

// Caches a number for each word of a call's corpus. Each number is computed on first use.
// It is safe to read from many threads.
class PerWordCache {
 public:
  // rule(word id) gives any number but UINT32_MAX, and always the same one for an id.
  template <typename Rule>
  PerWordCache(const sdk::Call& call, const Rule& rule)
      : rule_(rule), values_plus_one_(call.corpus().word_count) {}

  size_t size() const { return values_plus_one_.size(); }

  uint32_t operator[](uint32_t word) const {
    const std::atomic_ref<uint32_t> slot(values_plus_one_[word]);
    uint32_t value_plus_one = slot.load(std::memory_order_relaxed);
    if (value_plus_one == 0) [[unlikely]] {
      slot.store(value_plus_one = rule_(word) + 1, std::memory_order_relaxed);
    }
    return value_plus_one - 1;
  }

 private:
  std::function<uint32_t(uint32_t word)> rule_;
  mutable std::vector<uint32_t> values_plus_one_;  // Each number plus one; 0 until it is known.
};

}  // namespace maitre::plugins
