#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/pipeline/classifier.h"
#include "engine/pipeline/recipe.h"
#include "engine/records/snapshot.h"
#include "engine/taste/histories.h"
#include "engine/taste/scorers.h"

namespace maitre {

absl::Span<const RecipeForm> TasteRecipes();

// FAILED_PRECONDITION, naming the missing field, unless there is enough to learn tastes from.
absl::Status CheckLearnable(const Histories& histories);

// What a model makes of some candidates, for one person.
struct Scores {
  std::vector<float> like;   // The chance of four or five stars.
  std::vector<float> order;  // Higher comes first in a list.
};

// The recipe "stacked" for taste. Scorers turn a person's ratings into signals about restaurants.
// One classifier makes the chance of a like from the "like_signals". A second, if there is one,
// orders the catalogue by that chance and the "rank_signals", which say where the person would go.
//
// It holds nothing about any one user. Once fitted or loaded, its const methods are thread-safe.
class TasteModel {
 public:
  explicit TasteModel(const Recipe& recipe);

  // Its catalogue becomes RestaurantsIn(snapshot). Reviews marked in `hidden` reach no part of it.
  absl::Status Fit(const Snapshot& snapshot, const std::vector<bool>& hidden, const Job& job);

  // Adds a snapshot's new restaurants to the end of the catalogue, with features from their
  // reviews. Gives the position in the snapshot of each restaurant in the catalogue, or
  // Histories::kGone.
  absl::StatusOr<std::vector<uint32_t>> Extend(const Snapshot& snapshot);

  // Runs on the calling thread. The history is in the order of its restaurants.
  absl::StatusOr<Scores> Score(absl::Span<const MaitreRating> history,
                               Candidates candidates = {}) const;

  void Transfer(sdk::State& state);

 private:
  Features features_;
  Scorers like_signals_;
  Scorers rank_signals_;
  Classifier like_;
  std::optional<Classifier> rank_;
  Catalogue catalogue_;
  std::vector<std::string> business_ids_;
};

// The positions of the `count` highest values, best first, and the earlier first among equals.
// Values of minus infinity are left out.
std::vector<uint32_t> Best(absl::Span<const float> values, size_t count);

}  // namespace maitre
