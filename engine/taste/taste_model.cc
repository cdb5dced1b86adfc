#include "engine/taste/taste_model.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "base/status.h"
#include "engine/evaluation/labels.h"
#include "engine/parallel.h"
#include "engine/taste/per_user/voting.h"
#include "engine/taste/training/kind_weights.h"
#include "engine/taste/training/profiles.h"
#include "engine/text/corpus.h"
#include "maitre/component.h"

namespace maitre {
namespace {

constexpr size_t kFewestRatings = 30;
constexpr size_t kFewestEvents = 30;
// A tier needs this many examples to learn alone. With fewer, the noise in its weights costs more
// than sharing weights with other tiers does.
constexpr size_t kFewestExamples = 1000;
// The same limit for ratings after a cut by time, which are harder to predict. On validation cuts,
// tiers with 4,000 to 7,000 of them did better when pooled.
constexpr size_t kFewestLaterRatings = 10'000;
// A classifier with this many examples is trusted as much as the share of them that were liked.
constexpr float kExamplesForHalfTrust = 30;
// The ranker learns where people go, and they also go to places that they will dislike. So a chance
// below kLowChance lowers the order by kLowChanceCost * log(kLowChance / chance).
constexpr float kLowChance = 0.4;
constexpr float kLowChanceCost = 4;

absl::Status CheckRatings(const Histories& histories) {
  if (histories.users.empty()) {
    return absl::FailedPreconditionError(
        "learning tastes takes reviews of restaurants, and the dataset has none; import both the "
        "businesses and their reviews");
  }
  const bool any_user = std::ranges::any_of(
      histories.users, [](const Histories::User& user) { return !user.id.empty(); });
  if (!any_user) {
    return absl::FailedPreconditionError(
        "learning tastes takes restaurant reviews with the field \"user_id\", and the dataset has "
        "none");
  }
  if (histories.ratings.size() < kFewestRatings) {
    return absl::FailedPreconditionError(
        absl::StrCat("learning tastes takes at least ", kFewestRatings,
                     " restaurant reviews with the field \"stars\", and the dataset has ",
                     histories.ratings.size()));
  }
  return CheckLikesAndDislikes(std::ranges::count_if(histories.ratings, Likes),
                               histories.ratings.size(), "learn from");
}

// Selects the `wanted` examples that a tier learns from: its own, if it has `enough`. Otherwise the
// upper two tiers pool theirs, and if those are still too few, all tiers do.
std::vector<Fold::Example> ExamplesFor(const OutOfFoldSignals& rows, const auto& wanted,
                                       const auto& tier_of, size_t tier, size_t enough) {
  std::vector<Fold::Example> all;
  std::ranges::copy_if(rows.examples, std::back_inserter(all), wanted);
  const auto narrow = [&](size_t fewest, const auto& keep) {
    if (std::cmp_greater_equal(std::ranges::count_if(all, keep, tier_of), fewest))
      std::erase_if(all, [&](const Fold::Example& each) { return !keep(tier_of(each)); });
  };
  narrow(kFewestExamples, [&](size_t other) { return (other > 0) == (tier > 0); });
  narrow(enough, [&](size_t other) { return other == tier; });
  return all;
}

}  // namespace

absl::Span<const RecipeForm> TasteRecipes() {
  static const RecipeForm stacked = {
      "stacked",
      {{"like_signals", SlotForm::kScorer, 1, SlotForm::kMany},
       {"like", SlotForm::kClassifier, 1, 1},
       {"rank_signals", SlotForm::kScorer, 0, SlotForm::kMany},
       {"rank", SlotForm::kClassifier, 0, 1},
       {"stars", SlotForm::kFeaturesAndClassifier, 0, 1},
       {"keywords", SlotForm::kFeatures, 0, 1}},
      {sdk::Choice("target", "ratings", "ratings|next",
                   "Learn from ratings held out at random, or from what people did next."),
       sdk::Integer("cuts", "2", 0, 8,
                    "For the target \"next\": the number of dates at which training cuts the data, "
                    "to learn what people did after each. With 0, it holds data out at random."),
       sdk::Integer(
           "profile_kb", "20", 1, 1e6,
           "The most review text to read for the features of one restaurant, in kilobytes.")}};
  static const std::vector<RecipeForm> forms = {stacked, PerUserForm(stacked)};
  return forms;
}

absl::Status CheckLearnable(const Histories& histories) {
  const size_t events = std::ranges::count_if(histories.actions, [](const Action& action) {
    return action.kind != MAITRE_REVIEW && action.kind != MAITRE_DISMISSAL;
  });
  // Likes with no dislikes, as from a heart button, say where people go, just as events do.
  const size_t likes = std::ranges::count_if(histories.ratings, [&](const MaitreRating& rating) {
    return Likes(rating) && !histories.users[rating.user].id.empty();
  });
  if (events >= kFewestEvents || likes >= kFewestRatings) return absl::OkStatus();
  absl::Status rated = CheckRatings(histories);
  if (rated.ok() || events == 0) return rated;
  return absl::FailedPreconditionError(
      absl::StrCat(rated.message(), "; ", kFewestEvents,
                   " events other than dismissals would do instead, and it has ", events));
}

TasteModel::TasteModel(const Recipe& recipe)
    : predicts_next_(recipe.setting("target").text == "next"),
      cuts_(recipe.setting("cuts").number),
      text_bytes_(1000 * recipe.setting("profile_kb").number),
      tokeniser_(recipe.tokeniser()),
      like_signals_(recipe.slot("like_signals"), features_),
      rank_signals_(recipe.slot("rank_signals"), features_),
      scorer_steps_(features_.size()) {
  for (size_t i = 0; i < kTierStarts.size(); ++i) {
    Tier& tier = tiers_.emplace_back(Tier{Classifier(*recipe.slot("like").front().learner)});
    for (const Pipeline& rank : recipe.slot("rank")) tier.rank.emplace(*rank.learner);
  }
  for (const Pipeline& stars : recipe.slot("stars")) star_guesser_.emplace(stars, tokeniser_);
  for (const Pipeline& keywords : recipe.slot("keywords")) keywords_ = features_.Add(keywords);
}

absl::Status TasteModel::Fit(const Snapshot& snapshot, const std::vector<bool>& hidden,
                             const Job& job) {
  const std::vector<uint32_t> restaurants = RestaurantsIn(snapshot);
  if (star_guesser_)
    RETURN_IF_ERROR(
        star_guesser_->Fit(snapshot, restaurants, hidden, job.Begin("reading stars", 0, 0.1)));
  ASSIGN_OR_RETURN(const Histories histories, Read(snapshot, restaurants, hidden, job));
  const std::vector<Holdout> holdouts = predicts_next_ ? HoldOutNext(histories, cuts_, job.seed)
                                                       : HoldOutRatings(histories, job.seed);
  RETURN_IF_ERROR(ChooseWhatToLearn(histories, holdouts));
  catalogue_.size = restaurants.size();
  business_ids_.resize(restaurants.size());
  for (const Action& action : histories.actions) {
    std::string& id = business_ids_[action.restaurant];
    if (id.empty() && (predicts_next_ || action.stars > 0))
      id = snapshot.businesses()[restaurants[action.restaurant]].business_id();
  }

  ASSIGN_OR_RETURN(const OutOfFoldSignals rows,
                   ScoreHoldouts(snapshot, hidden, histories, holdouts,
                                 job.Begin("fitting the profiles and the scorers", 0.1, 0.8)));
  const Job last = job.Begin("blending their signals", 0.8, 1);
  return TryParallelFor(2, [&](size_t part) -> absl::Status {
    if (part == 0) return FitClassifiers(rows, last.Item(0, 3));
    const History everybody = VisibleHistory(histories, {}, kind_weights_, catalogue_);
    RETURN_IF_ERROR(like_signals_.Fit(everybody, catalogue_, last.Item(1, 3)));
    return rank_signals_.Fit(everybody, catalogue_, last.Item(2, 3));
  });
}

absl::Status TasteModel::ChooseWhatToLearn(const Histories& histories,
                                           absl::Span<const Holdout> holdouts) {
  RETURN_IF_ERROR(CheckLearnable(histories));
  const auto any = [&](bool Target::*role) {
    return std::ranges::any_of(
        holdouts, [&](const Holdout& each) { return std::ranges::any_of(each.targets, role); });
  };
  absl::Status rated = CheckRatings(histories);
  if (rated.ok() && !any(&Target::rated)) {
    rated = absl::FailedPreconditionError(
        "learning tastes takes some restaurants that a user reviewed just once, with \"stars\"");
  }
  gives_chances_ = rated.ok();
  if (gives_chances_) return rated;
  if (!predicts_next_ || !tiers_.front().rank || rank_signals_.empty() || !any(&Target::chosen))
    return rated;
  like_signals_.clear();
  return absl::OkStatus();
}

absl::StatusOr<OutOfFoldSignals> TasteModel::ScoreHoldouts(const Snapshot& snapshot,
                                                           const std::vector<bool>& hidden,
                                                           const Histories& histories,
                                                           absl::Span<const Holdout> holdouts,
                                                           const Job& job) {
  ASSIGN_OR_RETURN(const std::vector<Catalogue> catalogues,
                   FitProfiles({snapshot, histories, hidden, text_bytes_}, holdouts, features_,
                               scorer_steps_, catalogue_, job.Begin(job.stage, 0, 0.4)));
  const std::optional<Instance>& ranker = tiers_.front().rank;
  const std::vector<NegativeSampler::Regions> regions =
      ranker ? NegativeSampler::RegionsOf(snapshot, RestaurantsIn(snapshot))
             : std::vector<NegativeSampler::Regions>();
  const Fold::Draws draws = {regions,
                             predicts_next_ && ranker && ranker->step().can(MAITRE_TAKES_OFFSETS)};
  const auto fold = [&](size_t i) {
    return Fold::Of(histories, holdouts[i], kind_weights_, catalogues[i], draws, job.seed);
  };

  bool several_kinds = false;
  if (predicts_next_) kind_weights_ = StartingWeights(histories, several_kinds);
  if (several_kinds && ranker) {
    ASSIGN_OR_RETURN(kind_weights_,
                     LearnKindWeights(fold(0), kind_weights_, rank_signals_, ranker->step(),
                                      job.Begin(job.stage, 0.4, 0.5)));
  }
  std::vector<Fold> folds(holdouts.size());
  ParallelFor(folds.size(), [&](size_t i) { folds[i] = fold(i); });
  OutOfFoldSignals rows;
  const Job scoring = job.Begin(job.stage, 0.5, 1);
  for (size_t i = 0; i < folds.size(); ++i)
    RETURN_IF_ERROR(
        rows.Add(folds[i], like_signals_, rank_signals_, scoring.Item(i, folds.size())));
  return rows;
}

absl::Status TasteModel::FitClassifiers(const OutOfFoldSignals& rows, const Job& job) {
  // The top tier takes longest, so it goes first.
  const auto for_tiers = [&](const auto& fit) {
    return TryParallelFor(tiers_.size(), [&](size_t i) { return fit(tiers_.size() - 1 - i); });
  };
  const auto fit_like = [&](size_t tier) {
    const auto tier_of = [](const Fold::Example& each) { return TierOf(each.rating_count); };
    const size_t enough = predicts_next_ ? kFewestLaterRatings : kFewestExamples;
    return tiers_[tier].FitLike(rows,
                                ExamplesFor(rows, &Fold::Example::rated, tier_of, tier, enough),
                                job.Item(tier, 2 * tiers_.size()));
  };
  if (gives_chances_) RETURN_IF_ERROR(for_tiers(fit_like));
  if (!tiers_.front().rank) return absl::OkStatus();

  ASSIGN_OR_RETURN(const std::vector<float> chances, ChancesOfChoices(rows, job));
  return for_tiers([&](size_t tier) {
    const auto tier_of = [&](const Fold::Example& each) {
      return RankTierOf(each.rating_count, each.history_weight);
    };
    return tiers_[tier].FitRank(
        rows, ExamplesFor(rows, &Fold::Example::chosen, tier_of, tier, kFewestExamples), chances,
        job.Item(tiers_.size() + tier, 2 * tiers_.size()));
  });
}

absl::StatusOr<std::vector<float>> TasteModel::ChancesOfChoices(const OutOfFoldSignals& rows,
                                                                const Job& job) const {
  std::vector<float> chances(rows.offsets.size(), 1);
  for (size_t tier = 0; tier < tiers_.size() && gives_chances_; ++tier) {
    std::vector<uint32_t> chosen;
    for (const Fold::Example& example : rows.examples) {
      if (!example.chosen() || TierOf(example.rating_count) != tier) continue;
      for (uint32_t i = 0; i < example.row_count; ++i) chosen.push_back(example.first_row + i);
    }
    if (chosen.empty()) continue;
    ASSIGN_OR_RETURN(const Block own,
                     tiers_[tier].Chances(SelectRows({rows.like_signals.View()}, chosen), job));
    for (size_t i = 0; i < chosen.size(); ++i) chances[chosen[i]] = own.values[i];
  }
  return chances;
}

absl::Status TasteModel::Tier::FitLike(const OutOfFoldSignals& rows,
                                       absl::Span<const Fold::Example> examples, const Job& job) {
  const auto [targets, liked] = LabelledRows::OfRatings(examples);
  usual_chance = (std::ranges::count(liked.values.values, 1.0F) + 1.0F) / (targets.size() + 2);
  shrinkage = kExamplesForHalfTrust / (targets.size() + kExamplesForHalfTrust);
  return like.Fit(SelectRows({rows.like_signals.View()}, targets), liked, job);
}

absl::Status TasteModel::Tier::FitRank(const OutOfFoldSignals& rows,
                                       absl::Span<const Fold::Example> examples,
                                       absl::Span<const float> all_chances, const Job& job) {
  if (examples.empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat("learning to rank takes more restaurants, and more reviews with ", kLikeStars,
                     " or more \"stars\""));
  }
  const auto [choices, labels] = LabelledRows::OfChoices(examples, rows.offsets);
  Block chances = Block::Dense(choices.size(), 1);
  for (size_t i = 0; i < choices.size(); ++i) chances.values[i] = all_chances[choices[i]];
  std::vector<MaitreBlock> blocks = SelectRows({rows.rank_signals.View()}, choices);
  blocks.push_back(chances.View());
  RETURN_IF_ERROR(rank->Fit({.blocks = blocks, .labels = &labels}, job));

  blocks.pop_back();
  ASSIGN_OR_RETURN(const std::vector<float> orders, Orders(blocks, chances.values));
  for (const float end : {1.0F, 0.0F}) {
    ASSIGN_OR_RETURN(const auto bounds, Orders(blocks, std::vector(choices.size(), end)));
    if (!std::ranges::equal(orders, bounds, std::less_equal())) continue;
    best_chance = end;
    break;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<float>> TasteModel::Tier::Orders(std::vector<MaitreBlock> signals,
                                                            absl::Span<const float> chances) const {
  signals.push_back(
      {.rows = static_cast<uint32_t>(chances.size()), .columns = 1, .values = chances.data()});
  ASSIGN_OR_RETURN(Block orders, rank->Apply({.blocks = signals}, {}));
  return std::move(orders.values);
}

absl::StatusOr<Block> TasteModel::Tier::Chances(absl::Span<const MaitreBlock> signals,
                                                const Job& job) const {
  ASSIGN_OR_RETURN(Block chances, like.Probabilities(signals, job));
  for (float& chance : chances.values) chance += shrinkage * (usual_chance - chance);
  return chances;
}

absl::StatusOr<Histories> TasteModel::Read(const Snapshot& snapshot,
                                           absl::Span<const uint32_t> restaurants,
                                           const std::vector<bool>& hidden, const Job& job) const {
  std::vector<float> guesses;
  if (star_guesser_) {
    ASSIGN_OR_RETURN(guesses, star_guesser_->Guess(snapshot, restaurants, hidden, job));
  }
  return Histories::Of(snapshot, restaurants, hidden, guesses);
}

absl::StatusOr<std::vector<Block>> TasteModel::Profile(const Snapshot& snapshot,
                                                       uint32_t position) const {
  const Corpus corpus(snapshot, {position}, {}, tokeniser_);
  return features_.Apply({.corpus = &corpus.view(), .rows = corpus.rows()}, {});
}

History TasteModel::HistoryOf(absl::Span<const Action> actions, const Catalogue& catalogue) const {
  std::vector<Action> merged;
  merged.reserve(actions.size());
  for (const Action& action : actions) AppendMerged(action, merged);
  History history;
  history.ratings.reserve(merged.size());
  history.actions.reserve(merged.size());
  history.Add(0, merged, kind_weights_, catalogue.calendar);
  return history;
}

size_t TasteModel::RankTierOf(size_t rating_count, float history_weight) const {
  return TierOf(predicts_next_ ? std::lround(history_weight) : rating_count);
}

const TasteModel::Tier& TasteModel::RankTierOf(const History& history) const {
  return tiers_[RankTierOf(history.ratings.size(), history.Weight())];
}

absl::StatusOr<Scores> TasteModel::Score(const History& history, const Catalogue& catalogue,
                                         Candidates candidates) const {
  ASSIGN_OR_RETURN(std::vector<float> like, Chances(history, catalogue, candidates));
  if (!tiers_.front().rank) return Scores{like, like};
  ASSIGN_OR_RETURN(const Signals signals, RankSignals(history, catalogue, candidates));
  return Rank(history, signals, std::move(like));
}

absl::StatusOr<Signals> TasteModel::RankSignals(const History& history, const Catalogue& catalogue,
                                                Candidates candidates) const {
  return rank_signals_.Score(history, catalogue, candidates);
}

absl::StatusOr<std::vector<float>> TasteModel::Chances(const History& history,
                                                       const Catalogue& catalogue,
                                                       Candidates candidates) const {
  if (!gives_chances_)
    return std::vector<float>(candidates ? candidates->size() : catalogue.size, 1);
  ASSIGN_OR_RETURN(const Signals signals, like_signals_.Score(history, catalogue, candidates));
  ASSIGN_OR_RETURN(Block like,
                   tiers_[TierOf(history.ratings.size())].Chances(signals.Columns(), {}));
  return std::move(like.values);
}

absl::StatusOr<Scores> TasteModel::Rank(const History& history, const Signals& rank_signals,
                                        std::vector<float> like) const {
  ASSIGN_OR_RETURN(std::vector<float> order,
                   RankTierOf(history).Orders(rank_signals.Columns(), like));
  for (size_t i = 0; i < like.size(); ++i) {
    if (like[i] < kLowChance) order[i] += kLowChanceCost * std::log(like[i] / kLowChance);
  }
  return Scores{std::move(like), std::move(order)};
}

bool TasteModel::HasUpperBounds(const History& history) const {
  return !std::isnan(RankTierOf(history).best_chance) && !rank_signals_.empty();
}

absl::StatusOr<std::vector<float>> TasteModel::UpperBounds(const History& history,
                                                           const Signals& rank_signals) const {
  const Tier& tier = RankTierOf(history);
  const std::vector<float> chances(rank_signals.blocks.front().columns, tier.best_chance);
  return tier.Orders(rank_signals.Columns(), chances);
}

sdk::BlockRow TasteModel::KeywordsOf(const Catalogue& catalogue, uint32_t restaurant) const {
  if (keywords_.nodes.empty()) return {};
  return sdk::RowOf((*catalogue.blocks)[keywords_.nodes.front()].View(), restaurant);
}

absl::StatusOr<std::string> TasteModel::Keyword(uint32_t column) const {
  return features_.ColumnName(keywords_.nodes.front(), column);
}

void TasteModel::Transfer(sdk::State& state) {
  if (predicts_next_) state(gives_chances_, kind_weights_);
  if (!gives_chances_) like_signals_.clear();
  state(features_, like_signals_, rank_signals_, catalogue_, business_ids_);
  for (Tier& tier : tiers_) {
    if (gives_chances_) state(tier.like);
    state(tier.usual_chance, tier.shrinkage, tier.best_chance);
    if (tier.rank) state(*tier.rank);
  }
  if (star_guesser_) state(*star_guesser_);
}

std::vector<uint32_t> Best(absl::Span<const float> values, size_t count) {
  std::vector<uint32_t> best;
  for (uint32_t i = 0; i < values.size(); ++i) {
    if (values[i] > -INFINITY) best.push_back(i);
  }
  const auto end = best.begin() + std::min(count, best.size());
  std::ranges::partial_sort(best, end, {}, [&](uint32_t i) { return std::pair(-values[i], i); });
  return {best.begin(), end};
}

}  // namespace maitre
