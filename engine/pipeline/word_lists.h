// Lists of positive and negative words, which a recipe is given once for all its steps.
#pragma once

#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "base/status.h"
#include "engine/pipeline/recipe.h"

namespace maitre {

// The names of the two settings.
inline constexpr char kPositiveWords[] = "positive_words";
inline constexpr char kNegativeWords[] = "negative_words";

// "COMPONENT.PARAMETER" for each of a recipe's extractors that has a text parameter of this name.
inline std::set<std::string> TextParameters(const Recipe& recipe, const std::string& name) {
  std::set<std::string> found;
  const v1::Recipe written = recipe.ToProto();
  for (const v1::Recipe::Slot& slot : written.slots()) {
    for (const Pipeline& pipeline : recipe.slot(slot.name())) {
      for (const std::vector<Step>& branch : pipeline.branches) {
        const MaitreComponent& extractor = *branch.front().component;
        for (const MaitreParameter& parameter : ParametersOf(extractor)) {
          if (parameter.type == MAITRE_TEXT && parameter.name == name)
            found.insert(extractor.name + ("." + name));
        }
      }
    }
  }
  return found;
}

// Gives each list that is not empty to every extractor with a parameter "positive" or "negative".
inline absl::StatusOr<Recipe> WithWordLists(Recipe recipe, const std::string& positive,
                                            const std::string& negative) {
  for (const auto& [name, words] : {std::pair{"positive", &positive}, {"negative", &negative}}) {
    if (words->empty()) continue;
    for (const std::string& parameter : TextParameters(recipe, name)) {
      ASSIGN_OR_RETURN(recipe, recipe.With(parameter, *words));
    }
  }
  return recipe;
}

}  // namespace maitre
