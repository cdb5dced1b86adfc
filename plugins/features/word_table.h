#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

#include "maitre/call.h"
#include "maitre/views.h"

namespace maitre::plugins {

// A number for each word of a call's corpus. A call that reads a few reviews of a large corpus pays
// for their words alone: each is worked out when it is first read. Safe to read from many threads.
class WordTable {
 public:
  // rule(word id) gives any number but UINT32_MAX, and always the same one for an id.
  template <typename Rule>
  WordTable(const sdk::Call& call, const Rule& rule)
      : rule_(rule), successors_(call.corpus().word_count) {
    if (!ReadsMany(call)) return;
    for (uint32_t word = 0; word < size(); ++word) successors_[word] = rule(word) + 1;
  }

  size_t size() const { return successors_.size(); }

  uint32_t operator[](uint32_t word) const {
    const std::atomic_ref<uint32_t> slot(successors_[word]);
    uint32_t successor = slot.load(std::memory_order_relaxed);
    if (successor == 0) [[unlikely]] {
      slot.store(successor = rule_(word) + 1, std::memory_order_relaxed);
    }
    return successor - 1;
  }

 private:
  // Words are quicker worked out in a row than on demand, and a call that reads as many as the
  // corpus has pays for at most one more with each.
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
  mutable std::vector<uint32_t> successors_;  // Each number plus one; 0 until it is known.
};

}  // namespace maitre::plugins
