// A model as bytes: "MAITRE", a format version, the SHA-256 of the rest, the tokeniser's version,
// the task, the recipe, and then what the model's Transfer lists. Numbers are little-endian.
#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/pipeline/recipe.h"
#include "maitre/state.h"

namespace maitre {

// The format that is written, and the oldest that is read, which is that of release 0.1.0. They
// differ only in what a model of hours holds.
inline constexpr int kArtifactFormat = 3;
inline constexpr int kOldestArtifactFormat = 2;

// The format of an artifact that ReadArtifact has accepted.
int FormatOfArtifact(absl::string_view artifact);

absl::StatusOr<std::string> WriteArtifact(v1::Task task, const Recipe& recipe,
                                          absl::FunctionRef<void(sdk::State&)> transfer);

// Checks the artifact, then calls `transfer` to build a model of its recipe and load it. DATA_LOSS
// if it is damaged; FAILED_PRECONDITION if it needs a plugin or a version that this build lacks.
absl::Status ReadArtifact(absl::string_view artifact, v1::Task task, const Registry& registry,
                          absl::Span<const RecipeForm> forms,
                          absl::FunctionRef<void(const Recipe&, sdk::State&)> transfer);

}  // namespace maitre
