// Walking a scorer's ratings and candidates.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "maitre/call.h"

namespace maitre::plugins {

using Ratings = std::span<const MaitreRating>;

// Calls visit(one user's ratings or actions) for each user.
template <typename Record, typename Visit>
void ForUsers(std::span<const Record> records, Visit&& visit) {
  for (size_t begin = 0, end = 0; begin < records.size(); begin = end) {
    while (end < records.size() && records[end].user == records[begin].user) ++end;
    visit(records.subspan(begin, end - begin));
  }
}

// How far a rating draws a person toward restaurants like the one rated. One star pushes away.
inline float Pull(float stars) { return std::min(1.0F, (stars - 2) / 2); }

// A learned value of a restaurant, or 0 for one that was added after training.
inline float ValueOf(std::span<const float> values, uint32_t restaurant) {
  return restaurant < values.size() ? values[restaurant] : 0;
}

// Writes one signal: the value of each candidate, or of_new(restaurant) for one that was added
// after training.
template <typename OfNew>
void WriteSignal(const sdk::Call& call, std::span<const float> values, float* out, OfNew&& of_new) {
  const size_t count = call.candidate_count();
  const size_t copied = call.whole_catalogue() ? std::min(count, values.size()) : 0;
  std::copy_n(values.begin(), copied, out);
  for (size_t i = copied; i < count; ++i) {
    const uint32_t restaurant = call.candidate(i);
    out[i] = restaurant < values.size() ? values[restaurant] : of_new(restaurant);
  }
}

inline void WriteSignal(const sdk::Call& call, std::span<const float> values, float* out) {
  WriteSignal(call, values, out, [](uint32_t) { return 0.0F; });
}

// Calls add(sums) with a zero for each of the first `size` restaurants, and then writes the
// candidates' sums as one signal. `out` must start as zeros.
template <typename Add>
void WriteSums(const sdk::Call& call, size_t size, float* out, Add&& add) {
  if (call.whole_catalogue() && call.candidate_count() >= size) return add(std::span(out, size));
  std::vector<float> sums(size);
  add(std::span(sums));
  WriteSignal(call, sums, out);
}

// The first column that a restaurant has in the first block, such as its area or its chain. Those
// with none share one more group.
inline uint32_t GroupOf(const sdk::Call& call, uint32_t restaurant) {
  const MaitreBlock& groups = call.blocks().front();
  const sdk::BlockRow row = sdk::RowOf(groups, restaurant);
  return row.size > 0 ? row.column(0) : groups.columns;
}

}  // namespace maitre::plugins
