#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

#include "maitre/call.h"
#include "maitre/views.h"

namespace maitre::plugins {

// Caches a number for each word of a call's corpus. If the call reads little of the corpus, each
// number is computed on first use. It is safe to read from many threads.
class PerWordCache {
 public:
  // rule(word id) gives any number but UINT32_MAX, and always the same one for an id.
  template <typename Rule>
  PerWordCache(const sdk::Call& call, const Rule& rule)
      : rule_(rule), values_plus_one_(call.corpus().word_count) {
    if (!ReadsMany(call)) return;
    for (uint32_t word = 0; word < size(); ++word) values_plus_one_[word] = rule(word) + 1;
  }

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
  // Whether the call reads at least as many tokens as the corpus has words. If so, computing every
  // number in advance is faster than computing them on demand.
  static bool ReadsMany(const sdk::Call& call) {
    size_t uses = 0;
    for (const MaitreRow& row : call.rows()) {
      for (const uint32_t review : sdk::ReviewsOf(row))
        uses += call.corpus().reviews[review].token_count;
      if (uses >= call.corpus().word_count) return true;
    }
    return false;
  }

  std::function<uint32_t(uint32_t word)> rule_;
  mutable std::vector<uint32_t> values_plus_one_;  // Each number plus one; 0 until it is known.
};

}  // namespace maitre::plugins
