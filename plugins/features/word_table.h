#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "maitre/abi.h"

namespace maitre::plugins {

// A number for each word of a corpus, worked out when it is first read. A call that reads a few
// reviews of a large corpus thus pays for their words alone. Safe to read from many threads.
class WordTable {
 public:
  // Gives any number but UINT32_MAX, and always the same one for a word id.
  using Rule = std::function<uint32_t(uint32_t word)>;

  WordTable(const MaitreCorpus& corpus, Rule rule)
      : rule_(std::move(rule)), successors_(corpus.word_count) {}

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
  Rule rule_;
  mutable std::vector<uint32_t> successors_;  // Each number plus one; 0 until it is known.
};

}  // namespace maitre::plugins
