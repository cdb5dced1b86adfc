// The recipes for hours. Each predicts the probability that a restaurant is open in each of the 168
// hours of the week.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/hours/examples.h"
#include "engine/pipeline/job.h"
#include "engine/pipeline/recipe.h"
#include "maitre/state.h"

namespace maitre {

absl::Span<const RecipeForm> HoursRecipes();

// Two sets of probabilities for the training examples, each examples x 168.
struct CrossFitted {
  Block held_out;  // Those of a model that was not trained on the example's hours.
  Block fitted;    // Those of the full model.
};

// The learned part of a recipe. It is fitted or loaded once, and is thread-safe from then on.
class Estimator {
 public:
  // The recipe is one of HoursRecipes().
  static std::unique_ptr<Estimator> For(const Recipe& recipe);

  virtual ~Estimator() = default;

  virtual absl::Status Fit(const Examples& examples, const Job& job) = 0;

  // An alternative to Fit that also returns the examples' probabilities. The default implementation
  // fits the recipe once more for each of its `folds`.
  virtual absl::StatusOr<CrossFitted> CrossFit(const Recipe& recipe, const Examples& examples,
                                               const Job& job);

  // Returns rows x 168 probabilities.
  virtual absl::StatusOr<Block> Probabilities(const MaitreCorpus& corpus,
                                              absl::Span<const MaitreRow> rows,
                                              const Job& job) const = 0;

  virtual void Transfer(sdk::State& state) = 0;
};

// One pipeline with an output for each hour.
std::unique_ptr<Estimator> DirectEstimator(const Recipe& recipe);

// One multiclass classifier for each day, whose classes are the patterns of hours that the day had
// in training.
std::unique_ptr<Estimator> PatternsEstimator(const Recipe& recipe);

// Stacking. Several pipelines, the views, each score every hour. One more classifier, the combiner,
// then decides each hour from the views' out-of-fold scores and from extra features, the clues.
// With a classifier in the slot `closed_days`, that one decides whether each day is closed, and the
// combiner decides the hours of an open day.
std::unique_ptr<Estimator> StackedEstimator(const Recipe& recipe);

}  // namespace maitre
