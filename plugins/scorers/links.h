// Links between restaurants, or areas, that the same people have reviewed.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "maitre/call.h"
#include "plugins/algebra/products.h"
#include "plugins/scorers/ratings.h"

namespace maitre::plugins {

// A users x restaurants matrix with a value for each rating.
SparseMatrix ByUser(Ratings ratings, std::span<const float> values, uint32_t restaurant_count);

// What two columns of such a matrix have in common.
struct Overlap {
  uint32_t from;
  uint32_t to;
  float users;    // How many have a value in both.
  float product;  // The sum over those users of one value times the other.
};

// A link must rest on this many people. Otherwise the model would reveal where one person went.
inline constexpr float kFewestLinkingUsers = 2;

// A columns x columns matrix of the strength of each overlap, a column's own included. Each row
// keeps its `most` links of greatest size, which bounds memory and the time to serve. A link with a
// strength of 0 is not stored.
SparseMatrix Link(const sdk::Call& call, const SparseMatrix& by_user, size_t most,
                  const std::function<float(const Overlap&)>& strength);

// Scales each row to a sum of 1, unless its sum is 0.
void NormaliseRows(SparseMatrix& matrix);

// Given the transition matrix `steps` of a random walk, returns the chances of where a walk ends.
// It stops after one step with the chance `stop`, and otherwise after two. Each row keeps its
// `most` likeliest ends.
SparseMatrix WalkEnds(const sdk::Call& call, const SparseMatrix& steps, float stop, size_t most);

// For each entry of `from`, adds that row of `links`, times the entry's value, to `scores`. An
// entry beyond the last row, such as a new restaurant, adds nothing.
void Spread(const SparseMatrix& links, std::span<const sdk::Entry> from, std::span<float> scores);

}  // namespace maitre::plugins
