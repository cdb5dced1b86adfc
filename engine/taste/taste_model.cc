#include "engine/taste/taste_model.h"

#include <algorithm>
#include <cmath>

#include "engine/records/business.h"
#include "engine/records/status.h"
#include "engine/taste/rehearsal.h"
#include "engine/text/corpus.h"

namespace maitre {
namespace {

constexpr size_t kFewestRatings = 30;

}  // namespace

absl::Span<const RecipeForm> TasteRecipes() {
  static const std::vector<RecipeForm> forms = {
      {"stacked",
       {{"like_signals", SlotForm::kScorer, 1, SlotForm::kMany},
        {"like", SlotForm::kClassifier, 1, 1},
        {"rank_signals", SlotForm::kScorer, 0, SlotForm::kMany},
        {"rank", SlotForm::kClassifier, 0, 1}}},
  };
  return forms;
}

absl::Status CheckLearnable(const Histories& histories) {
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
  return absl::OkStatus();
}

TasteModel::TasteModel(const Recipe& recipe)
    : like_signals_(recipe.slot("like_signals"), features_),
      rank_signals_(recipe.slot("rank_signals"), features_),
      like_(*recipe.slot("like").front().learner) {
  for (const Pipeline& rank : recipe.slot("rank")) rank_.emplace(*rank.learner);
}

absl::Status TasteModel::Fit(const Snapshot& snapshot, const std::vector<bool>& hidden,
                             const Job& job) {
  const std::vector<uint32_t> restaurants = RestaurantsIn(snapshot);
  const Histories histories = Histories::Of(snapshot, restaurants, hidden);
  RETURN_IF_ERROR(CheckLearnable(histories));
  const std::vector<uint32_t> targets = ChooseTargets(histories);
  if (targets.empty())
    return absl::FailedPreconditionError(
        "learning tastes takes some restaurants that a user reviewed just once");
  catalogue_.size = restaurants.size();
  for (const uint32_t position : restaurants)
    business_ids_.push_back(snapshot.businesses()[position].business_id());

  if (!features_.empty()) {
    // A review's own words must not be in the features that predict its stars.
    std::vector<bool> unread = hidden;
    unread.resize(snapshot.reviews().size());
    for (const uint32_t target : targets) unread[histories.reviews[target]] = true;
    job.Begin("tokenising", 0, 0.2);
    const Corpus corpus(snapshot, restaurants, unread);
    ASSIGN_OR_RETURN(catalogue_.blocks,
                     features_.Fit({.corpus = &corpus.view(), .rows = corpus.rows()},
                                   job.Begin("profiling restaurants", 0.2, 0.5)));
  }

  ASSIGN_OR_RETURN(const Rehearsal rows,
                   Rehearsal::Run(histories, targets, catalogue_, like_signals_, rank_signals_,
                                  rank_.has_value(), job.Begin("fitting the scorers", 0.5, 0.8)));
  const Job last = job.Begin("blending their signals", 0.8, 1);
  const MaitreBlock like_signals = rows.like_signals.View();
  RETURN_IF_ERROR(like_.Fit(SelectRows({like_signals}, rows.target_rows),
                            rows.liked.Select(rows.target_rows), last.Item(0, 4)));
  if (rank_) {
    ASSIGN_OR_RETURN(const Block chances, like_.Probabilities({like_signals}, last));
    RETURN_IF_ERROR(
        rank_->Fit({rows.rank_signals.View(), chances.View()}, rows.liked, last.Item(1, 4)));
  }
  RETURN_IF_ERROR(like_signals_.Fit(histories.ratings, catalogue_, last.Item(2, 4)));
  return rank_signals_.Fit(histories.ratings, catalogue_, last.Item(3, 4));
}

absl::StatusOr<std::vector<uint32_t>> TasteModel::Extend(const Snapshot& snapshot) {
  std::vector<uint32_t> positions;
  std::vector<bool> known(snapshot.businesses().size());
  for (const std::string& id : business_ids_) {
    const std::optional<size_t> found = snapshot.Find(id);
    if (found) known[*found] = true;
    positions.push_back(found && IsRestaurant(snapshot.businesses()[*found]) ? *found
                                                                             : Histories::kGone);
  }
  std::vector<uint32_t> added = RestaurantsIn(snapshot);
  std::erase_if(added, [&](uint32_t position) { return known[position]; });
  if (added.empty()) return positions;

  const Corpus corpus(snapshot, added);
  ASSIGN_OR_RETURN(
      const std::vector<Block> blocks,
      features_.Apply({.corpus = &corpus.view(), .rows = corpus.rows()}, {.parallel = true}));
  for (size_t i = 0; i < blocks.size(); ++i) catalogue_.blocks[i].Append(blocks[i]);
  catalogue_.size += added.size();
  for (const uint32_t position : added) {
    positions.push_back(position);
    business_ids_.push_back(snapshot.businesses()[position].business_id());
  }
  return positions;
}

absl::StatusOr<Scores> TasteModel::Score(absl::Span<const MaitreRating> history,
                                         Candidates candidates) const {
  ASSIGN_OR_RETURN(const Signals like_signals,
                   like_signals_.Score(history, catalogue_, candidates));
  ASSIGN_OR_RETURN(Block like, like_.Probabilities(like_signals.Columns(), {}));
  if (!rank_) return Scores{like.values, like.values};

  ASSIGN_OR_RETURN(const Signals rank_signals,
                   rank_signals_.Score(history, catalogue_, candidates));
  std::vector<MaitreBlock> columns = rank_signals.Columns();
  columns.push_back(like.View());
  ASSIGN_OR_RETURN(Block order, rank_->Scores(columns, {}));
  return Scores{std::move(like.values), std::move(order.values)};
}

void TasteModel::Transfer(sdk::State& state) {
  state(features_, like_signals_, rank_signals_, like_, catalogue_, business_ids_);
  if (rank_) state(*rank_);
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
