// Puts the questions of a test to models and baselines.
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
struct Trial {
  std::string name;
  Answers answers;  // Along TestSplit::users.
  // By time, along TestSplit::light_users. At random, along `users` again, as if each had come with
  // only three of their ratings.
  Answers newcomers;
};

// Trains recipes on one split. A recipe that differs from the last in its threshold alone takes no
// more training.
class Examiner {
 public:
  Examiner(const Snapshot& snapshot, TestSplit split)
      : snapshot_(snapshot), split_(std::move(split)) {}

  const TestSplit& split() const { return split_; }
  // Of the last recipe, if that was "per_user".
  const std::optional<PipelineGrid>& grid() const { return grid_; }

  // The result has no name.
  absl::StatusOr<Trial> Try(const Recipe& recipe, const Job& job);

  // The baselines that are no recipes.
  absl::StatusOr<std::vector<Trial>> TryBaselines(const Registry& registry, const Job& job) const;

 private:
  absl::StatusOr<Trial> TryStacked(const Recipe& recipe, const Job& job) const;

  const Snapshot& snapshot_;
  TestSplit split_;
  std::string last_essence_;
  Trial fallback_;
  std::optional<PipelineGrid> grid_;
};

float ThresholdOf(const Recipe& recipe);

}  // namespace maitre
