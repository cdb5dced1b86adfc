// EASE (Steck, "Embarrassingly Shallow Autoencoders for Sparse Data", 2019): a ridge regression of
// each restaurant's visits on those of all the others.
#pragma once

#include <cstddef>
#include <vector>

namespace maitre {

// `shared_users` is a size x size matrix of the number of users that each two restaurants share.
// Row r of the result holds what a visit to r adds to each restaurant's score. It takes size^3
// steps.
std::vector<float> EaseWeights(std::vector<float> shared_users, size_t size, float ridge);

}  // namespace maitre
