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

// A model's output for one person, with a value for each candidate.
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
  TokeniserVersion tokeniser() const { return tokeniser_; }
  bool gives_chances() const { return gives_chances_; }
  const KindWeights& kind_weights() const { return kind_weights_; }

  // After Fit, the catalogue has the activities of the training data. After loading, it has none.
  const Catalogue& catalogue() const { return catalogue_; }
  // The id of each restaurant in the catalogue. It is empty if the model learned nothing of that
  // one.
  const std::vector<std::string>& business_ids() const { return business_ids_; }

  // Histories::Of, with stars guessed from the text of reviews that have none.
  absl::StatusOr<Histories> Read(const Snapshot& snapshot, absl::Span<const uint32_t> restaurants,
                                 const std::vector<bool>& hidden, const Job& job) const;

  // Computes the features of a restaurant that is newer than the model,
  // snapshot.businesses()[position]. The result has one row to append to each of the catalogue's
  // blocks.
  absl::StatusOr<std::vector<Block>> Profile(const Snapshot& snapshot, uint32_t position) const;

  // Makes the scorers' input from one person's actions, sorted by restaurant and kind. Here and
  // below, the catalogue is the model's own, or a copy with newer restaurants appended.
  History HistoryOf(absl::Span<const Action> actions, const Catalogue& catalogue) const;

  // Runs on the calling thread.
  absl::StatusOr<Scores> Score(const History& history, const Catalogue& catalogue,
                               Candidates candidates = {}) const;

  // The three steps of Score. Ranking calls them separately, to run the last two on fewer
  // candidates.
  absl::StatusOr<Signals> RankSignals(const History& history, const Catalogue& catalogue,
                                      Candidates candidates) const;
  absl::StatusOr<std::vector<float>> Chances(const History& history, const Catalogue& catalogue,
                                             Candidates candidates) const;
  absl::StatusOr<Scores> Rank(const History& history, const Signals& rank_signals,
                              std::vector<float> like) const;
  // An upper bound is the highest order that a candidate could get with any chance of a like.
  // Bounds exist only if the ranker's output peaks at a chance of 0 or 1, as a linear ranker's
  // does.
  bool HasUpperBounds(const History& history) const;
  absl::StatusOr<std::vector<float>> UpperBounds(const History& history,
                                                 const Signals& rank_signals) const;

  // A restaurant's keywords with their weights, from the first branch of the slot "keywords". The
  // row is empty if the recipe has none. Keyword gives the word of a column.
  sdk::BlockRow KeywordsOf(const Catalogue& catalogue, uint32_t restaurant) const;
  absl::StatusOr<std::string> Keyword(uint32_t column) const;

  void Transfer(sdk::State& state);

 private:
  struct Tier {
    absl::Status FitLike(const OutOfFoldSignals& rows, absl::Span<const Fold::Example> examples,
                         const Job& job);
    // `chances` holds the chance of a like for each of `rows`.
    absl::Status FitRank(const OutOfFoldSignals& rows, absl::Span<const Fold::Example> examples,
                         absl::Span<const float> chances, const Job& job);
    // The classifier's chances, shrunk toward the usual chance. Fewer examples mean more shrinking.
    absl::StatusOr<Block> Chances(absl::Span<const MaitreBlock> signals, const Job& job) const;
    absl::StatusOr<std::vector<float>> Orders(std::vector<MaitreBlock> signals,
                                              absl::Span<const float> chances) const;

    Classifier like;
    std::optional<Instance> rank;
    float usual_chance = 0;  // The share of the examples that were likes.
    float shrinkage = 0;     // The weight of usual_chance in every chance, from 0 to 1.
    // The chance, 1 or 0, at which the ranker gave every training example its highest order. NaN if
    // neither did, in which case there are no upper bounds.
    float best_chance = NAN;
  };

  size_t RankTierOf(size_t rating_count, float history_weight) const;
  const Tier& RankTierOf(const History& history) const;

  // Sets gives_chances_. Fails, saying what the data lacks, if the model can learn nothing.
  absl::Status ChooseWhatToLearn(const Histories& histories, absl::Span<const Holdout> holdouts);
  // Fits the features and the weights of the kinds, and computes the signals of every holdout.
  absl::StatusOr<OutOfFoldSignals> ScoreHoldouts(const Snapshot& snapshot,
                                                 const std::vector<bool>& hidden,
                                                 const Histories& histories,
                                                 absl::Span<const Holdout> holdouts,
                                                 const Job& job);
  absl::Status FitClassifiers(const OutOfFoldSignals& rows, const Job& job);
  // Returns the chance of a like for each row that belongs to a choice, and 1 for the others.
  absl::StatusOr<std::vector<float>> ChancesOfChoices(const OutOfFoldSignals& rows,
                                                      const Job& job) const;

  bool predicts_next_;
  size_t cuts_;
  size_t text_bytes_;
  TokeniserVersion tokeniser_;
  bool gives_chances_ = true;
  KindWeights kind_weights_;
  Features features_;
  Scorers like_signals_;
  Scorers rank_signals_;
  size_t
      scorer_steps_;  // The first steps of features_, which scorers read. The rest make keywords.
  Features::Selection keywords_;
  std::vector<Tier> tiers_;
  std::optional<StarGuesser> star_guesser_;
  Catalogue catalogue_;
  std::vector<std::string> business_ids_;
};

// The positions of the `count` highest values, best first, and the earlier first among equals.
// Values of minus infinity are left out.
std::vector<uint32_t> Best(absl::Span<const float> values, size_t count);

}  // namespace maitre
