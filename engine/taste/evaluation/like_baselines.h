// Simple ways to guess whether a person will like a restaurant, for a split by time: logistic
// regressions on user and restaurant biases. They learn by computing the biases at an earlier day,
// and predicting the ratings after it.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/taste/history/histories.h"

namespace maitre {

// The chance of a like, from a user's number in the histories and a restaurant's.
using LikeChance = std::function<float(uint32_t user, uint32_t restaurant)>;

// Fits each baseline to `earlier`, which ends at `today` and must have ratings, and passes it to
// `use`. The regressions learn from its last `days`.
void ForEachLikeBaseline(const Histories& earlier, size_t restaurants, uint32_t today,
                         uint32_t days,
                         absl::FunctionRef<void(const char* name, const LikeChance&)> use);

}  // namespace maitre
