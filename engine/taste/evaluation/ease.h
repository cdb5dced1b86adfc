// EASE (Steck, "Embarrassingly Shallow Autoencoders for Sparse Data", 2019): a ridge regression of
// each restaurant's visits on those of all the others.
#pragma once

#include <cstddef>
#include <vector>

namespace maitre {

// From the number of users that each two of `size` restaurants share, as a square matrix. In the
// result, row r holds what a visit to r adds to each restaurant's score. It takes size^3 steps.
std::vector<float> EaseWeights(std::vector<float> shared_users, size_t size, float ridge);

}  // namespace maitre
