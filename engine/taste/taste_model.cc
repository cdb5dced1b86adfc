#include "engine/taste/taste_model.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "engine/evaluation/labels.h"
#include "engine/parallel.h"
#include "engine/records/status.h"
#include "engine/taste/voting.h"
#include "engine/text/corpus.h"

namespace maitre {
namespace {

constexpr size_t kFewestRatings = 30;
// A classifier with this many examples is trusted as much as the share of them that were liked.
constexpr float kExamplesForHalfTrust = 30;
// In the order, a chance below this costs so many times the log of its ratio to it. The ranker
// learns where people go, and they also go to places that they will dislike.
constexpr float kLowChance = 0.4;
constexpr float kLowChanceCost = 4;

// The text that all profiles together may read. It bounds memory.
constexpr size_t kProfileBytes = 1500'000'000;
// The text that one profile may read, about thirty reviews. On validation data, all of the text
// adds under .001 to the AUC.
constexpr size_t kMostBytesEach = 20'000;

// Marks as unread what a restaurant has beyond its share of the text.
void KeepToBudget(const Snapshot& snapshot, absl::Span<const uint32_t> restaurants,
                  std::vector<bool>& unread) {
  const size_t share = std::min(kMostBytesEach, kProfileBytes / restaurants.size());
  for (const uint32_t restaurant : restaurants) {
    size_t bytes = 0;
    for (const Review& review : snapshot.ReviewsOf(restaurant)) {
      const size_t position = &review - snapshot.reviews().data();
      if (bytes > share) unread[position] = true;
      if (!unread[position]) bytes += review.text.size();
    }
  }
}

}  // namespace

absl::Span<const RecipeForm> TasteRecipes() {
  static const RecipeForm stacked = {"stacked",
                                     {{"like_signals", SlotForm::kScorer, 1, SlotForm::kMany},
                                      {"like", SlotForm::kClassifier, 1, 1},
                                      {"rank_signals", SlotForm::kScorer, 0, SlotForm::kMany},
                                      {"rank", SlotForm::kClassifier, 0, 1},
                                      {"stars", SlotForm::kFeaturesAndClassifier, 0, 1},
                                      {"keywords", SlotForm::kFeatures, 0, 1}}};
  static const std::vector<RecipeForm> forms = {stacked, PerUserForm(stacked)};
  return forms;
}

absl::Status CheckLearnable(const Histories& histories) {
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

TasteModel::TasteModel(const Recipe& recipe)
    : like_signals_(recipe.slot("like_signals"), features_),
      rank_signals_(recipe.slot("rank_signals"), features_) {
  for (size_t i = 0; i < kTierStarts.size(); ++i) {
    Tier& tier = tiers_.emplace_back(Tier{Classifier(*recipe.slot("like").front().learner)});
    for (const Pipeline& rank : recipe.slot("rank")) tier.rank.emplace(*rank.learner);
  }
  for (const Pipeline& stars : recipe.slot("stars")) reader_.emplace(stars);
  for (const Pipeline& keywords : recipe.slot("keywords")) keywords_ = features_.Add(keywords);
}

absl::Status TasteModel::Fit(const Snapshot& snapshot, const std::vector<bool>& hidden,
                             const Job& job) {
  const std::vector<uint32_t> restaurants = RestaurantsIn(snapshot);
  Histories histories;
  std::vector<uint32_t> targets;
  const auto gather = [&](absl::Span<const float> guesses) {
    histories = Histories::Of(snapshot, restaurants, hidden, guesses);
    targets = ChooseTargets(histories);
  };
  std::vector<float> guesses;
  const auto prepare = [&](size_t part) -> absl::Status {
    if (part == 1) {
      gather({});
    } else if (reader_) {
      RETURN_IF_ERROR(
          reader_->Fit(snapshot, restaurants, hidden, job.Begin("reading stars", 0, 0.1)));
      ASSIGN_OR_RETURN(guesses, reader_->Guess(snapshot, restaurants, hidden, job));
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(TryParallelFor(2, prepare));
  if (!guesses.empty()) gather(guesses);
  RETURN_IF_ERROR(CheckLearnable(histories));
  if (targets.empty())
    return absl::FailedPreconditionError(
        "learning tastes takes some restaurants that a user reviewed just once, with \"stars\"");
  catalogue_.size = restaurants.size();
  business_ids_.resize(restaurants.size());
  for (const MaitreRating& rating : histories.ratings) {
    std::string& id = business_ids_[rating.restaurant];
    if (id.empty()) id = snapshot.businesses()[restaurants[rating.restaurant]].business_id();
  }

  const Job rehearsing = job.Begin("fitting the profiles and the scorers", 0.1, 0.8);
  const auto profile = [&]() -> absl::Status {
    if (features_.empty()) return absl::OkStatus();
    // A review's own words must not be in the features that predict its stars.
    std::vector<bool> unread = hidden;
    unread.resize(snapshot.reviews().size());
    for (const uint32_t target : targets) unread[histories.reviews[target]] = true;
    KeepToBudget(snapshot, restaurants, unread);
    const Corpus corpus(snapshot, restaurants, unread);
    ASSIGN_OR_RETURN(*catalogue_.blocks,
                     features_.Fit({.corpus = &corpus.view(), .rows = corpus.rows()},
                                   rehearsing.Begin(rehearsing.stage, 0, 0.4)));
    return absl::OkStatus();
  };

  const bool ranks = tiers_.front().rank.has_value();
  ASSIGN_OR_RETURN(const Rehearsal rows,
                   Rehearsal::Run(histories, targets, catalogue_, profile, like_signals_,
                                  rank_signals_, ranks, rehearsing));
  const Job last = job.Begin("blending their signals", 0.8, 1);
  const size_t parts = tiers_.size() + 2;
  return TryParallelFor(parts, [&](size_t i) {
    // The top tier takes longest, so it goes first.
    const size_t tier = tiers_.size() - 1 - i;
    if (i < tiers_.size()) return tiers_[tier].Fit(rows, tier, last.Item(i, parts));
    return (i == tiers_.size() ? like_signals_ : rank_signals_)
        .Fit(histories.ratings, catalogue_, last.Item(i, parts));
  });
}

absl::Status TasteModel::Tier::Fit(const Rehearsal& rows, size_t tier, const Job& job) {
  const MaitreBlock like_signals = rows.like_signals.View();
  const std::vector<uint32_t> targets = rows.TargetRows(tier);
  const Labels liked = rows.liked.Select(targets);
  RETURN_IF_ERROR(like.Fit(SelectRows({like_signals}, targets), liked, job));
  usual_chance = (std::ranges::count(liked.values.values, 1.0F) + 1.0F) / (targets.size() + 2);
  doubt = kExamplesForHalfTrust / (targets.size() + kExamplesForHalfTrust);
  if (!rank) return absl::OkStatus();

  const std::vector<uint32_t> choices = rows.ChoiceRows(tier);
  if (choices.empty()) {
    return absl::FailedPreconditionError(absl::StrCat("learning to rank takes more reviews with ",
                                                      kLikeStars, " or more \"stars\""));
  }
  ASSIGN_OR_RETURN(const Block chances, Chances(SelectRows({like_signals}, choices), job));
  std::vector<MaitreBlock> blocks = SelectRows({rows.rank_signals.View()}, choices);
  blocks.push_back(chances.View());
  const Labels labels = rows.liked.Select(choices);
  RETURN_IF_ERROR(rank->Fit({.blocks = blocks, .labels = &labels}, job));

  blocks.pop_back();
  ASSIGN_OR_RETURN(const std::vector<float> orders, Orders(blocks, chances.values));
  for (const float end : {1.0F, 0.0F}) {
    ASSIGN_OR_RETURN(const auto ceilings, Orders(blocks, std::vector(choices.size(), end)));
    if (!std::ranges::equal(orders, ceilings, std::less_equal())) continue;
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
  for (float& chance : chances.values) chance += doubt * (usual_chance - chance);
  return chances;
}

absl::StatusOr<Histories> TasteModel::Read(const Snapshot& snapshot,
                                           absl::Span<const uint32_t> restaurants,
                                           const std::vector<bool>& hidden, const Job& job) const {
  std::vector<float> guesses;
  if (reader_) {
    ASSIGN_OR_RETURN(guesses, reader_->Guess(snapshot, restaurants, hidden, job));
  }
  return Histories::Of(snapshot, restaurants, hidden, guesses);
}

absl::StatusOr<std::vector<Block>> TasteModel::Profile(const Snapshot& snapshot,
                                                       uint32_t position) const {
  const Corpus corpus(snapshot, {position});
  return features_.Apply({.corpus = &corpus.view(), .rows = corpus.rows()}, {});
}

absl::StatusOr<Scores> TasteModel::Score(absl::Span<const MaitreRating> history,
                                         const Catalogue& catalogue, Candidates candidates) const {
  ASSIGN_OR_RETURN(std::vector<float> like, Chances(history, catalogue, candidates));
  if (!tiers_.front().rank) return Scores{like, like};
  ASSIGN_OR_RETURN(const Signals signals, RankSignals(history, catalogue, candidates));
  return Rank(history.size(), signals, std::move(like));
}

absl::StatusOr<Signals> TasteModel::RankSignals(absl::Span<const MaitreRating> history,
                                                const Catalogue& catalogue,
                                                Candidates candidates) const {
  return rank_signals_.Score(history, catalogue, candidates);
}

absl::StatusOr<std::vector<float>> TasteModel::Chances(absl::Span<const MaitreRating> history,
                                                       const Catalogue& catalogue,
                                                       Candidates candidates) const {
  ASSIGN_OR_RETURN(const Signals signals, like_signals_.Score(history, catalogue, candidates));
  ASSIGN_OR_RETURN(Block like, tiers_[TierOf(history.size())].Chances(signals.Columns(), {}));
  return std::move(like.values);
}

absl::StatusOr<Scores> TasteModel::Rank(size_t rating_count, const Signals& rank_signals,
                                        std::vector<float> like) const {
  ASSIGN_OR_RETURN(std::vector<float> order,
                   tiers_[TierOf(rating_count)].Orders(rank_signals.Columns(), like));
  for (size_t i = 0; i < like.size(); ++i) {
    if (like[i] < kLowChance) order[i] += kLowChanceCost * std::log(like[i] / kLowChance);
  }
  return Scores{std::move(like), std::move(order)};
}

bool TasteModel::HasCeilings(size_t rating_count) const {
  return !std::isnan(tiers_[TierOf(rating_count)].best_chance) && !rank_signals_.empty();
}

absl::StatusOr<std::vector<float>> TasteModel::Ceilings(size_t rating_count,
                                                        const Signals& rank_signals) const {
  const Tier& tier = tiers_[TierOf(rating_count)];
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
  state(features_, like_signals_, rank_signals_, catalogue_, business_ids_);
  for (Tier& tier : tiers_) {
    state(tier.like, tier.usual_chance, tier.doubt, tier.best_chance);
    if (tier.rank) state(*tier.rank);
  }
  if (reader_) state(*reader_);
}

std::vector<uint32_t> Best(absl::Span<const float> values, size_t count) {
  const auto before = [&](uint32_t a, uint32_t b) {
    return values[a] > values[b] || (values[a] == values[b] && a < b);
  };
  // A heap with the worst of the best on top: most values fall below it at the first comparison.
  std::vector<uint32_t> best;
  float bar = count > 0 ? -INFINITY : INFINITY;
  for (uint32_t i = 0; i < values.size(); ++i) {
    if (values[i] <= bar) continue;
    if (best.size() == count) {
      std::ranges::pop_heap(best, before);
      best.pop_back();
    }
    best.push_back(i);
    std::ranges::push_heap(best, before);
    if (best.size() == count) bar = values[best.front()];
  }
  std::ranges::sort_heap(best, before);
  return best;
}

}  // namespace maitre
