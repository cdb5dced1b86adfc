// Walking a scorer's ratings and candidates.
#pragma once

#include <span>
#include <vector>

#include "maitre/call.h"

namespace maitre::plugins {

using Ratings = std::span<const MaitreRating>;

// Calls visit(one user's ratings) for each user.
template <typename Visit>
void ForUsers(Ratings ratings, Visit&& visit) {
  for (size_t begin = 0, end = 0; begin < ratings.size(); begin = end) {
    while (end < ratings.size() && ratings[end].user == ratings[begin].user) ++end;
    visit(ratings.subspan(begin, end - begin));
  }
}

// A learned value of a restaurant, or 0 for one that was added after training.
inline float ValueOf(std::span<const float> values, uint32_t restaurant) {
  return restaurant < values.size() ? values[restaurant] : 0;
}

// Writes one signal: the value of each candidate.
inline void WriteSignal(const sdk::Call& call, std::span<const float> values, float* out) {
  for (size_t i = 0; i < call.candidate_count(); ++i) out[i] = ValueOf(values, call.candidate(i));
}

}  // namespace maitre::plugins
