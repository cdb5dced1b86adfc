// Simple ways to guess where people go next, which a model must beat to be worth its cost. They
// share no code with the scorers, so a change to those cannot move them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "engine/records/snapshot.h"
#include "engine/taste/history/histories.h"

namespace maitre {

// This baseline is usually the strongest, so candidates are compared with it.
inline constexpr char kPopularNearby[] = "popular lately nearby";

// A score for each restaurant, from one user's actions. It is thread-safe.
using ListScores = std::function<std::vector<float>(absl::Span<const Action>)>;

// Fits each baseline to `earlier`, and passes it to `use`, after which it is freed. A visit is any
// action but a dismissal, and its age is counted back from `today`. EASE is left out for more than
// 5,000 restaurants. If `today` is not given, the baselines are those for a split of ratings at
// random.
void ForEachListBaseline(const Snapshot& snapshot, const Histories& earlier,
                         std::optional<uint32_t> today,
                         absl::FunctionRef<void(const char* name, const ListScores&)> use);

}  // namespace maitre
