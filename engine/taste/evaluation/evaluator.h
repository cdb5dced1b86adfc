// Trains models and baselines on a split, and collects their answers for its test users.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/pipeline/job.h"
#include "engine/pipeline/recipe.h"
#include "engine/taste/evaluation/answers.h"
#include "engine/taste/per_user/pipeline_grid.h"

namespace maitre {

// What a candidate or a baseline said.
struct Predictions {
  std::string name;
  Answers answers;  // One for each of TestSplit::users.
  // In a split by time, one for each of TestSplit::light_users. In a split at random, a second one
  // for each of `users`, given only three of their ratings.
  Answers newcomers;
};

// Trains recipes on one split. A recipe that differs from the last in its threshold alone takes no
// more training.
class Evaluator {
 public:
  Evaluator(const Snapshot& snapshot, TestSplit split)
      : snapshot_(snapshot), split_(std::move(split)) {}

  const TestSplit& split() const { return split_; }
  // The results of each pipeline of the last recipe, if that recipe was "per_user".
  const std::optional<PipelineGrid>& grid() const { return grid_; }

  // Trains the recipe and asks it about the test users. The caller fills in the result's name.
  absl::StatusOr<Predictions> Try(const Recipe& recipe, const Job& job);

  // Does the same for the baselines that are built in here, and are not recipes.
  absl::StatusOr<std::vector<Predictions>> TryBaselines(const Job& job) const;

 private:
  absl::StatusOr<Predictions> TryStacked(const Recipe& recipe, const Job& job) const;

  const Snapshot& snapshot_;
  TestSplit split_;
  std::string last_recipe_;  // As text, without its threshold.
  Predictions fallback_;
  std::optional<PipelineGrid> grid_;
};

float ThresholdOf(const Recipe& recipe);

}  // namespace maitre
