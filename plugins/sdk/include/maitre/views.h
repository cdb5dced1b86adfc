// The ABI's pointers and counts, as spans.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "maitre/abi.h"

namespace maitre::sdk {

inline std::string_view TextOf(MaitreText text) { return {text.data, text.size}; }

inline std::span<const uint32_t> ReviewsOf(const MaitreRow& row) {
  return {row.reviews, row.review_count};
}

inline std::span<const uint32_t> TokensOf(const MaitreReview& review) {
  return {review.tokens, review.token_count};
}

inline std::span<const uint32_t> TokensOf(const MaitreReview& review, uint32_t sentence) {
  const bool last = sentence + 1 == review.sentence_count;
  return {review.tokens + review.sentences[sentence].first_token,
          review.tokens + (last ? review.token_count : review.sentences[sentence + 1].first_token)};
}

// The ids of a restaurant's attributes, which are positions in corpus.attributes. Empty where the
// host gives none.
inline std::span<const uint32_t> AttributesOf(const MaitreCorpus& corpus, uint32_t restaurant) {
  if (corpus.struct_size <= offsetof(MaitreCorpus, attribute_lists)) return {};
  return {corpus.attribute_lists[restaurant].ids, corpus.attribute_lists[restaurant].count};
}

// The value of a restaurant's attribute with exactly this name. Empty if it has none.
inline std::string_view AttributeOf(const MaitreCorpus& corpus, uint32_t restaurant,
                                    std::string_view name) {
  for (const uint32_t id : AttributesOf(corpus, restaurant)) {
    if (TextOf(corpus.attributes[id].name) == name) return TextOf(corpus.attributes[id].value);
  }
  return {};
}

// The stored entries of one row of a block.
struct BlockRow {
  const uint32_t* indices;  // Null in a dense block.
  const float* values;
  size_t size;

  uint32_t column(size_t entry) const { return indices != nullptr ? indices[entry] : entry; }
};

inline BlockRow RowOf(const MaitreBlock& block, size_t row) {
  const size_t stored = block.row_index != nullptr ? block.row_index[row] : row;
  if (block.starts == nullptr)
    return {nullptr, block.values + stored * block.columns, block.columns};
  const uint64_t start = block.starts[stored];
  return {block.indices + start, block.values + start, block.starts[stored + 1] - start};
}

// The width of blocks that stand side by side.
inline size_t ColumnsOf(std::span<const MaitreBlock> blocks) {
  size_t columns = 0;
  for (const MaitreBlock& block : blocks) columns += block.columns;
  return columns;
}

// Calls visit(column, value) for each stored entry in one row of blocks that stand side by side.
template <typename Visit>
void ForEntries(std::span<const MaitreBlock> blocks, size_t row, Visit&& visit) {
  uint32_t offset = 0;
  for (const MaitreBlock& block : blocks) {
    const BlockRow entries = RowOf(block, row);
    for (size_t i = 0; i < entries.size; ++i) visit(offset + entries.column(i), entries.values[i]);
    offset += block.columns;
  }
}

}  // namespace maitre::sdk
