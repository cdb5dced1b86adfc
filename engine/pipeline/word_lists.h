// Lists of positive and negative words, given once for all the steps "sentiment" of a recipe.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "engine/pipeline/recipe.h"

namespace maitre {

// The names of the two settings.
inline constexpr char kPositiveWords[] = "positive_words";
inline constexpr char kNegativeWords[] = "negative_words";

// The recipe with each list that is not empty in every such step that it has.
inline absl::StatusOr<Recipe> WithWordLists(Recipe recipe, const std::string& positive,
                                            const std::string& negative) {
  for (const auto& [parameter, words] :
       {std::pair{"sentiment.positive", &positive}, {"sentiment.negative", &negative}}) {
    if (words->empty()) continue;
    absl::StatusOr<Recipe> changed = recipe.With(parameter, *words);
    if (absl::IsNotFound(changed.status())) break;
    if (!changed.ok()) return changed;
    recipe = *std::move(changed);
  }
  return recipe;
}

}  // namespace maitre
