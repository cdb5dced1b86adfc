#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/pipeline/classifier.h"
#include "engine/pipeline/recipe.h"
#include "engine/records/snapshot.h"
#include "engine/taste/history/histories.h"
#include "engine/taste/scorers.h"
#include "engine/taste/star_guesser.h"
#include "engine/taste/training/out_of_fold.h"
#include "maitre/views.h"

namespace maitre {

absl::Span<const RecipeForm> TasteRecipes();

// FAILED_PRECONDITION, naming the missing field, unless there are enough ratings or events to learn
// tastes from.
absl::Status CheckLearnable(const Histories& histories);

// What a model makes of some candidates, for one person.
struct Scores {
  std::vector<float> like;   // The chance of four or five stars, or 1 if the model gives none.
  std::vector<float> order;  // Higher comes first in a list.
};

// The recipe "stacked" for taste. Scorers turn a person's history into signals about restaurants.
// One classifier makes the chance of a like from the "like_signals". A second, if there is one,
// orders the catalogue by that chance and the "rank_signals", which say where the person would go.
// Each tier of users, from newcomers to regulars, has its own two classifiers.
//
// The setting "target" says what the classifiers learn: ratings held out at random, or what people
// did next after earlier days. Only the second learns from events, and can do with no ratings.
//
// It holds no user's id or text. Once fitted or loaded, its const methods are thread-safe.
class TasteModel {
 public:
  explicit TasteModel(const Recipe& recipe);

  // Its catalogue becomes RestaurantsIn(snapshot). Reviews and events marked in `hidden`, which is
  // as in Histories::Of, reach no part of it.
  absl::Status Fit(const Snapshot& snapshot, const std::vector<bool>& hidden, const Job& job);

  bool predicts_next() const { return predicts_next_; }
  bool gives_chances() const { return gives_chances_; }
  const KindWeights& kind_weights() const { return kind_weights_; }

  // After Fit, its activities are those of the training data. After loading, it has none.
  const Catalogue& catalogue() const { return catalogue_; }
  // By number. The id is empty for a restaurant that it learned nothing of.
  const std::vector<std::string>& business_ids() const { return business_ids_; }

  // Histories::Of, with stars guessed from the text of reviews that have none.
  absl::StatusOr<Histories> Read(const Snapshot& snapshot, absl::Span<const uint32_t> restaurants,
                                 const std::vector<bool>& hidden, const Job& job) const;

  // The row to append to each of the catalogue's blocks, for snapshot.businesses()[position].
  absl::StatusOr<std::vector<Block>> Profile(const Snapshot& snapshot, uint32_t position) const;

  // From one person's actions, in the order of restaurant and kind. Here and below, the catalogue
  // is the model's own or one that extends it.
  History HistoryOf(absl::Span<const Action> actions, const Catalogue& catalogue) const;

  // Runs on the calling thread.
  absl::StatusOr<Scores> Score(const History& history, const Catalogue& catalogue,
                               Candidates candidates = {}) const;

  // The steps of Score, for a caller that takes the later ones for fewer candidates.
  absl::StatusOr<Signals> RankSignals(const History& history, const Catalogue& catalogue,
                                      Candidates candidates) const;
  absl::StatusOr<std::vector<float>> Chances(const History& history, const Catalogue& catalogue,
                                             Candidates candidates) const;
  absl::StatusOr<Scores> Rank(const History& history, const Signals& rank_signals,
                              std::vector<float> like) const;
  // The highest order that any chance could give each candidate. That is known only if the ranker
  // is at its highest at one end of the chances, as a linear one is.
  bool HasCeilings(const History& history) const;
  absl::StatusOr<std::vector<float>> Ceilings(const History& history,
                                              const Signals& rank_signals) const;

  // What sets a restaurant's reviews apart, by the first branch of the slot "keywords", if any.
  sdk::BlockRow KeywordsOf(const Catalogue& catalogue, uint32_t restaurant) const;
  absl::StatusOr<std::string> Keyword(uint32_t column) const;

  void Transfer(sdk::State& state);

 private:
  struct Tier {
    absl::Status FitLike(const OutOfFoldSignals& rows, absl::Span<const Fold::Example> examples,
                         const Job& job);
    // `chances` runs along the rehearsal's rows.
    absl::Status FitRank(const OutOfFoldSignals& rows, absl::Span<const Fold::Example> examples,
                         absl::Span<const float> chances, const Job& job);
    // The classifier's, drawn toward the usual chance by as much as its examples were few.
    absl::StatusOr<Block> Chances(absl::Span<const MaitreBlock> signals, const Job& job) const;
    absl::StatusOr<std::vector<float>> Orders(std::vector<MaitreBlock> signals,
                                              absl::Span<const float> chances) const;

    Classifier like;
    std::optional<Instance> rank;
    float usual_chance = 0;
    float doubt = 0;
    float best_chance = NAN;  // 1 or 0, if no example's own chance gave it a higher order.
  };

  size_t RankTierOf(size_t rating_count, float history_weight) const;
  const Tier& RankTierOf(const History& history) const;

  // Sets gives_chances_, or says what the data lacks.
  absl::Status ChooseWhatToLearn(const Histories& histories, absl::Span<const Holdout> holdouts);
  absl::StatusOr<OutOfFoldSignals> Rehearse(const Snapshot& snapshot,
                                            const std::vector<bool>& hidden,
                                            const Histories& histories,
                                            absl::Span<const Holdout> holdouts, const Job& job);
  absl::Status FitClassifiers(const OutOfFoldSignals& rows, const Job& job);
  // For each row of a choice, by the classifier of its user's tier.
  absl::StatusOr<std::vector<float>> ChancesOfChoices(const OutOfFoldSignals& rows,
                                                      const Job& job) const;

  bool predicts_next_;
  size_t cuts_;
  size_t text_bytes_;
  bool gives_chances_ = true;
  KindWeights kind_weights_;
  Features features_;
  Scorers like_signals_;
  Scorers rank_signals_;
  Features::Selection keywords_;
  std::vector<Tier> tiers_;
  std::optional<StarGuesser> reader_;
  Catalogue catalogue_;
  std::vector<std::string> business_ids_;
};

// The positions of the `count` highest values, best first, and the earlier first among equals.
// Values of minus infinity are left out.
std::vector<uint32_t> Best(absl::Span<const float> values, size_t count);

}  // namespace maitre
