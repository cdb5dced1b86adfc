// Turns the candidate in a request into the recipe that will run.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/pipeline/recipe.h"
#include "engine/pipeline/registry.h"
#include "maitre/v1/recipe.pb.h"

namespace maitre {

// The presets of both tasks. Each task has one named "default".
std::vector<v1::Preset> Presets();

// The taste recipe "per_user" of these pipelines, with biases as its fallback.
v1::Recipe PerUserRecipe(const std::vector<std::string>& pipelines);

// The candidate's recipe, with its additions in place. The caller first replaces a `model` source
// by that model's recipe. INVALID_ARGUMENT lists what would have been valid.
absl::StatusOr<Recipe> RecipeOf(const Registry& registry, v1::Task task,
                                const v1::Candidate& candidate);

// Like RecipeOf, but returns a candidate that has a name and lists every parameter. Resolving the
// result again changes nothing.
absl::StatusOr<v1::Candidate> Resolve(const Registry& registry, v1::Task task,
                                      const v1::Candidate& candidate);

}  // namespace maitre
