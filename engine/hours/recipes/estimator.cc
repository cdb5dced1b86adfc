#include "engine/hours/recipes/estimator.h"

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "engine/hours/training_choice.h"
#include "engine/pipeline/folds.h"
#include "maitre/component.h"

namespace maitre {
namespace {

constexpr MaitreParameter Folds(const char* default_value) {
  return sdk::Integer(
      "folds", default_value, 1, 20,
      "The number of folds for cross-fitting. False-open budgets and audits need 2 or more.");
}

constexpr MaitreParameter kDecision =
    sdk::Choice("decision", "chances", "chances|own",
                "With chances, hours are decided from calibrated probabilities. With own, the "
                "classifier decides: a margin above 0, or the top class. That is faster, but the "
                "probabilities then mean little.");
constexpr MaitreParameter kFalseOpenWeight =
    sdk::Number("false_open_weight", "1", 0.01, 100,
                "The weight in training of a closed hour, relative to an open one. A higher value "
                "calls fewer hours open.");

}  // namespace

absl::Span<const RecipeForm> HoursRecipes() {
  static const std::vector<RecipeForm> forms = {
      {"direct",
       {{"pipeline", SlotForm::kFeaturesAndClassifier, 1, 1}},
       {Folds("1"), kMinReviews, kRestaurants, kDecision, kFalseOpenWeight}},
      {"patterns",
       {{"pipeline", SlotForm::kFeaturesAndClassifier, 1, 1}},
       {Folds("1"), kMinReviews, kRestaurants, kDecision}},
      {"stacked",
       {{"views", SlotForm::kFeaturesAndClassifier, 1, SlotForm::kMany},
        {"text_views", SlotForm::kFeaturesAndClassifier, 0, SlotForm::kMany},
        {"clues", SlotForm::kFeatures, 0, SlotForm::kMany},
        {"combiner", SlotForm::kClassifier, 1, 1},
        {"closed_days", SlotForm::kClassifier, 0, 1}},
       {Folds("4"), kMinReviews, kRestaurants}},
  };
  return forms;
}

std::unique_ptr<Estimator> Estimator::For(const Recipe& recipe) {
  if (recipe.name() == "direct") return DirectEstimator(recipe);
  return recipe.name() == "patterns" ? PatternsEstimator(recipe) : StackedEstimator(recipe);
}

absl::StatusOr<CrossFitted> Estimator::CrossFit(const Recipe& recipe, const Examples& examples,
                                                const Job& job) {
  const std::vector<Fold> folds = DealFolds(examples.size(), recipe.setting("folds").number);
  const double share = 1.0 / (folds.size() + 1);
  Block held_out = Block::Dense(examples.size(), examples.weeks.outputs());
  for (size_t i = 0; i < folds.size(); ++i) {
    const std::unique_ptr<Estimator> without = For(recipe);
    RETURN_IF_ERROR(without->Fit(examples.Select(folds[i].rest),
                                 job.Begin("cross-fitting", i * share, (i + 1) * share)));
    ASSIGN_OR_RETURN(
        const Block unseen,
        without->Probabilities(*examples.corpus, examples.Select(folds[i].held).rows, job));
    held_out.Scatter(unseen, folds[i].held);
  }
  Examples keeping_corpus = examples;
  keeping_corpus.release_corpus = [] {};
  RETURN_IF_ERROR(Fit(keeping_corpus, job.Begin("fitting", 1 - share, 1)));
  ASSIGN_OR_RETURN(Block fitted,
                   Probabilities(*examples.corpus, examples.rows, job.Begin("fitting", 1, 1)));
  examples.release_corpus();
  return CrossFitted{std::move(held_out), std::move(fitted)};
}

}  // namespace maitre
