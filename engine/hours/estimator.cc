#include "engine/hours/estimator.h"

namespace maitre {

absl::Span<const RecipeForm> HoursRecipes() {
  static const std::vector<RecipeForm> forms = {
      {"direct", {{"pipeline", SlotForm::kFeaturesAndClassifier, 1, 1}}},
      {"stacked",
       {{"views", SlotForm::kFeaturesAndClassifier, 1, SlotForm::kMany},
        {"clues", SlotForm::kFeatures, 0, SlotForm::kMany},
        {"combiner", SlotForm::kClassifier, 1, 1}}},
  };
  return forms;
}

std::unique_ptr<Estimator> Estimator::For(const Recipe& recipe) {
  return recipe.name() == "direct" ? DirectEstimator(recipe) : StackedEstimator(recipe);
}

}  // namespace maitre
