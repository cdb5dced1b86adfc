// The recipes for hours. Each gives a restaurant's 168 chances of being open.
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

// Fitted or loaded once, and then thread-safe.
class Estimator {
 public:
  // The recipe is one of HoursRecipes().
  static std::unique_ptr<Estimator> For(const Recipe& recipe);

  virtual ~Estimator() = default;

  virtual absl::Status Fit(const Examples& examples, const Job& job) = 0;

  // Fits in place of Fit, and gives each example's probabilities from a model that never saw its
  // hours. Unless overridden, that takes one more fit of the recipe for each of its `folds`.
  virtual absl::StatusOr<Block> CrossFit(const Recipe& recipe, const Examples& examples,
                                         const Job& job);

  // rows x 168.
  virtual absl::StatusOr<Block> Probabilities(const MaitreCorpus& corpus,
                                              absl::Span<const MaitreRow> rows,
                                              const Job& job) const = 0;

  // rows x 168 scores on any scale, which need only rise and fall with what the text says.
  virtual absl::StatusOr<Block> Glance(const MaitreCorpus& corpus,
                                       absl::Span<const MaitreRow> rows) const {
    return Probabilities(corpus, rows, {});
  }

  virtual void Transfer(sdk::State& state) = 0;
};

// One pipeline with an output for each hour.
std::unique_ptr<Estimator> DirectEstimator(const Recipe& recipe);

// One pipeline with a class for each way in which a day was open in training, fitted for each day.
std::unique_ptr<Estimator> PatternsEstimator(const Recipe& recipe);

// Several pipelines with an output for each hour, the views, and one more classifier, the combiner,
// that decides each hour from the views' out-of-fold scores around it and from clues about that
// hour.
std::unique_ptr<Estimator> StackedEstimator(const Recipe& recipe);

}  // namespace maitre
