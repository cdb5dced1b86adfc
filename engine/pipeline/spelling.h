// The spelling of a pipeline is its form as one line of text:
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

// Checks only the syntax, so a lone step is returned as a branch even if it is a learner. An error
// gives its position in the text.
absl::StatusOr<v1::Pipeline::Parts> ParseSpelling(absl::string_view spelling);

// A parameter's value, in quotes if it needs them.
std::string SpellValue(absl::string_view value);

// Whether a component or parameter may have this name.
bool IsPipelineName(absl::string_view name);

}  // namespace maitre
