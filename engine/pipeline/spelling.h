// The one-line form of a pipeline:
//
//   pipeline = step | branches | branches "|" step
//   branches = branch {"+" branch}
//   branch   = step {">" step}
//   step     = name ["(" [name "=" value {"," name "=" value}] ")"]
//
// A value with a space, comma, bracket or quote goes in double quotes, with \" and \\ inside.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "maitre/v1/recipe.pb.h"

namespace maitre {

inline constexpr size_t kMaxSpellingBytes = 1 << 20;

// Knows no components, so it gives a lone step as a branch. An error names the column.
absl::StatusOr<v1::Pipeline::Parts> ParseSpelling(absl::string_view spelling);

// A parameter's value, in quotes if it needs them.
std::string SpellValue(absl::string_view value);

// Whether a component or parameter may have this name.
bool IsPipelineName(absl::string_view name);

}  // namespace maitre
