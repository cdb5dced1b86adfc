#include "engine/taste/evaluate_taste.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "absl/container/flat_hash_map.h"
#include "engine/evaluation/curves.h"
#include "engine/evaluation/tuning.h"
#include "engine/parallel.h"
#include "engine/records/status.h"
#include "engine/taste/grid.h"
#include "engine/taste/ranking.h"
#include "engine/taste/taste_model.h"
#include "maitre/hash.h"

namespace maitre {
namespace {

constexpr size_t kNewcomerRatings = 3;

using Ratings = absl::Span<const MaitreRating>;

// What a candidate makes of a history. Either part may be missing.
struct Adviser {
  std::function<absl::StatusOr<std::vector<float>>(Ratings, absl::Span<const uint32_t> restaurants)>
      chances;
  // The best of the catalogue, without these restaurants.
  std::function<absl::StatusOr<std::vector<uint32_t>>(Ratings, Ratings visited)> list;
};

Adviser AdviserOf(const TasteModel& model) {
  const auto chances = [&](Ratings history, absl::Span<const uint32_t> restaurants) {
    return model.Chances(model.HistoryOf(ActionsOf(history), model.catalogue()), model.catalogue(),
                         restaurants);
  };
  const auto list = [&](Ratings history, Ratings visited) -> absl::StatusOr<std::vector<uint32_t>> {
    const History known = model.HistoryOf(ActionsOf(history), model.catalogue());
    Ranking ranking(model, known, model.catalogue(), std::nullopt);
    RETURN_IF_ERROR(ranking.Survey());
    for (const MaitreRating& rating : visited) ranking.Drop(rating.restaurant);
    ASSIGN_OR_RETURN(const std::vector<Ranked> best,
                     ranking.Take(kListLength, 0, [](uint32_t) { return true; }));
    std::vector<uint32_t> restaurants;
    for (const Ranked& each : best) restaurants.push_back(each.position);
    return restaurants;
  };
  return {chances, list};
}

std::vector<uint32_t> ListBy(absl::Span<const float> order, Ratings visited) {
  std::vector<float> rest(order.begin(), order.end());
  for (const MaitreRating& rating : visited) rest[rating.restaurant] = -INFINITY;
  return Best(rest, kListLength);
}

// The few ratings that a user would have come with as a newcomer, chosen by a hash.
std::vector<MaitreRating> FirstFew(const TestUser& user) {
  std::vector<MaitreRating> few = user.history;
  std::ranges::sort(
      few, {}, [seed = sdk::Hash({user.id.data(), user.id.size()})](const MaitreRating& rating) {
        return sdk::Combine(seed, rating.restaurant);
      });
  few.resize(std::min(few.size(), kNewcomerRatings));
  std::ranges::sort(few, {}, &MaitreRating::restaurant);
  return few;
}

absl::StatusOr<Answer> Ask(const Adviser& adviser, const TestUser& user, Ratings history,
                           bool with_list, float least_chance) {
  Answer answer;
  if (adviser.chances) {
    std::vector<uint32_t> held;
    for (const MaitreRating& rating : user.held) held.push_back(rating.restaurant);
    ASSIGN_OR_RETURN(answer.chances, adviser.chances(history, held));
    for (const float chance : answer.chances) answer.recommended.push_back(chance >= least_chance);
  }
  if (adviser.list && with_list) {
    ASSIGN_OR_RETURN(answer.list, adviser.list(history, user.history));
  }
  return answer;
}

// What a candidate said of the test users, as they are and as newcomers.
struct Trial {
  static absl::StatusOr<Trial> Of(absl::Span<const TestUser> users, const Adviser& adviser,
                                  float least_chance) {
    Trial trial = {Answers(users.size()), Answers(users.size())};
    RETURN_IF_ERROR(TryParallelFor(users.size(), [&](size_t i) -> absl::Status {
      const TestUser& user = users[i];
      const bool listed = GetsList(i, users.size());
      ASSIGN_OR_RETURN(trial.answers[i], Ask(adviser, user, user.history, listed, least_chance));
      ASSIGN_OR_RETURN(trial.newcomers[i],
                       Ask(adviser, user, FirstFew(user), listed, least_chance));
      return absl::OkStatus();
    }));
    return trial;
  }

  Answers answers;
  Answers newcomers;
};

// The test users with their histories as a model reads them, which may add guessed stars.
std::vector<TestUser> WithHistories(std::vector<TestUser> users, const Histories& read) {
  absl::flat_hash_map<absl::string_view, TestUser*> by_id;
  for (TestUser& user : users) by_id[user.id] = &user;
  for (uint32_t user = 0; user < read.users.size(); ++user) {
    const auto found = by_id.find(read.users[user].id);
    if (found != by_id.end())
      found->second->history.assign(read.RatingsOf(user).begin(), read.RatingsOf(user).end());
  }
  return users;
}

float ThresholdOf(const Recipe& recipe) { return recipe.setting("threshold").number; }

// Trains recipes on one split. A recipe that differs from the last in its threshold alone takes no
// more training.
class Examiner {
 public:
  Examiner(const Snapshot& snapshot, TestSplit split)
      : snapshot_(snapshot), split_(std::move(split)) {}

  const TestSplit& split() const { return split_; }
  // Of the last recipe, if that was "per_user".
  const std::optional<Grid>& grid() const { return grid_; }

  absl::StatusOr<Trial> Try(const Recipe& recipe, const Job& job) {
    if (!IsPerUser(recipe)) {
      grid_.reset();
      return TryStacked(recipe, job);
    }
    ASSIGN_OR_RETURN(const Recipe essence, recipe.With("threshold", "0"));
    // The text form lists a map's entries in order, as the binary form need not.
    if (std::string text = essence.ToProto().DebugString(); !grid_ || text != last_essence_) {
      ASSIGN_OR_RETURN(fallback_, TryStacked(recipe, job.Begin("training", 0, 0.1)));
      ASSIGN_OR_RETURN(VotingRules rules, VotingRules::Of(recipe));
      ASSIGN_OR_RETURN(grid_, Grid::Run(std::move(rules), snapshot_, split_,
                                        job.Begin("fitting each user's classifiers", 0.1, 1)));
      last_essence_ = std::move(text);
    }
    Trial trial = fallback_;
    grid_->Overrule(ThresholdOf(recipe), trial.answers);
    return trial;
  }

 private:
  absl::StatusOr<Trial> TryStacked(const Recipe& recipe, const Job& job) const {
    TasteModel model(recipe);
    RETURN_IF_ERROR(model.Fit(snapshot_, split_.hidden, job));
    ASSIGN_OR_RETURN(const Histories read,
                     model.Read(snapshot_, RestaurantsIn(snapshot_), split_.hidden, job));
    return Trial::Of(WithHistories(split_.users, read), AdviserOf(model), kRecommendedChance);
  }

  const Snapshot& snapshot_;
  TestSplit split_;
  std::string last_essence_;
  Trial fallback_;
  std::optional<Grid> grid_;
};

// Named answers, the first candidate's first.
using Entries = std::vector<std::pair<std::string, Answers>>;

std::vector<v1::HeldOutReview> HeldOutReviews(const Snapshot& snapshot, const TestSplit& split,
                                              const Entries& entries) {
  std::vector<v1::HeldOutReview> rows;
  std::vector<bool> unlisted = split.hidden;
  const auto add = [&](size_t position) -> v1::HeldOutReview& {
    unlisted[position] = false;
    const Review& review = snapshot.reviews()[position];
    v1::HeldOutReview& row = rows.emplace_back();
    row.set_review_id(std::string(review.key));
    row.set_user_id(std::string(review.user_id));
    row.set_business_id(std::string(review.business_id));
    if (review.stars) row.set_stars(*review.stars);
    return row;
  };
  for (size_t user = 0; user < split.users.size(); ++user) {
    for (size_t i = 0; i < split.users[user].held.size(); ++i) {
      v1::HeldOutReview& row = add(split.users[user].held_reviews[i]);
      for (const auto& [name, answers] : entries) {
        const Answer& answer = answers[user];
        if (answer.chances.empty()) continue;
        v1::HeldOutReview::Prediction& prediction = *row.add_predictions();
        prediction.set_candidate(name);
        prediction.set_like_probability(answer.chances[i]);
        prediction.set_recommended(answer.recommended[i]);
        prediction.set_pipeline(answer.pipeline);
        if (!answer.shares.empty() && answer.shares[i] != kNoVotes)
          prediction.set_vote_share(answer.shares[i]);
      }
    }
  }
  for (size_t position = 0; position < unlisted.size(); ++position) {
    if (unlisted[position]) add(position);
  }
  return rows;
}

using Enter = absl::FunctionRef<void(const std::string& name, Trial)>;

// The baselines that are no recipes.
absl::Status TryBaselines(const Registry& registry, const Snapshot& snapshot,
                          const TestSplit& split, const Job& job, Enter enter) {
  const std::vector<uint32_t> restaurants = RestaurantsIn(snapshot);
  const auto add = [&](const char* name, const Adviser& adviser) -> absl::Status {
    ASSIGN_OR_RETURN(Trial trial, Trial::Of(split.users, adviser, /*least_chance=*/0));
    enter(name, std::move(trial));
    return absl::OkStatus();
  };
  Ratio likes;
  for (const TestUser& user : split.users)
    likes.Add(std::ranges::count_if(user.history, Likes), user.history.size());
  const float rate = likes.Result().value_or(Estimate{0.5}).value;
  const auto rates = [&](Ratings, auto asked) { return std::vector<float>(asked.size(), rate); };
  RETURN_IF_ERROR(add("always like", {.chances = rates}));

  const Histories training = Histories::Of(snapshot, restaurants, split.hidden);
  std::vector<float> popularity(restaurants.size());
  for (const MaitreRating& rating : training.ratings) ++popularity[rating.restaurant];
  const auto popular = [&](Ratings, Ratings visited) { return ListBy(popularity, visited); };
  RETURN_IF_ERROR(add("popularity", {.list = popular}));

  ASSIGN_OR_RETURN(Step covisits, Step::Parse(registry, "covisits"));
  Features none;
  Scorers neighbours({Pipeline{.learner = std::move(covisits)}}, none);
  const Catalogue catalogue = {.size = static_cast<uint32_t>(restaurants.size())};
  RETURN_IF_ERROR(neighbours.Fit({.ratings = training.ratings}, catalogue, job));
  const auto linked = [&](Ratings history,
                          Ratings visited) -> absl::StatusOr<std::vector<uint32_t>> {
    ASSIGN_OR_RETURN(
        const Signals signals,
        neighbours.Score({.ratings = {history.begin(), history.end()}}, catalogue, {}));
    return ListBy(signals.blocks.front().Row(0), visited);
  };
  return add("item neighbours", {.list = linked});
}

// The contender's recipe, with its tuning done on a split of the training part.
absl::StatusOr<Recipe> Tuned(const Contender& contender, const Experiment& experiment,
                             const Snapshot& snapshot, const Job& job, v1::Evaluation& evaluation) {
  if (contender.tuning.empty()) return contender.recipe;
  ASSIGN_OR_RETURN(TestSplit split, TestSplit::Of(snapshot, experiment.protocol.taste(),
                                                  experiment.validation ? 2 : 1));
  Examiner examiner(snapshot, std::move(split));
  const auto loss_of = [&](const Recipe& recipe) -> absl::StatusOr<Estimate> {
    ASSIGN_OR_RETURN(const Trial trial, examiner.Try(recipe, job));
    return LogLossOf(examiner.split().users, trial.answers);
  };
  v1::Evaluation unreported;
  return Tune(contender, loss_of, "log_loss",
              contender.ReportTo(contender.on_curve() ? unreported : evaluation));
}

}  // namespace

absl::Status EvaluateTaste(const Experiment& experiment, const Snapshot& snapshot, const Job& job,
                           v1::Evaluation& evaluation, std::vector<v1::HeldOutReview>* kept) {
  const v1::TasteProtocol& protocol = experiment.protocol.taste();
  ASSIGN_OR_RETURN(const std::optional<Snapshot> selected, SelectReviews(snapshot, protocol));
  const Snapshot& data = selected ? *selected : snapshot;
  RETURN_IF_ERROR(CheckLearnable(Histories::Of(data, RestaurantsIn(data))));
  ASSIGN_OR_RETURN(TestSplit cut, TestSplit::Of(data, protocol, experiment.validation ? 1 : 0));
  RETURN_IF_ERROR(CheckTestRatings(cut.users));
  Examiner examiner(data, std::move(cut));
  const TestSplit& split = examiner.split();
  evaluation.set_protocol(absl::StrCat(experiment.validation ? "Validated" : "Tested", " on ",
                                       split.description, " and hidden from training."));

  Entries entries;
  const auto enter = [&](const std::string& name, Trial trial) {
    const Report report = {evaluation, name};
    const Answers& answers = entries.emplace_back(name, std::move(trial.answers)).second;
    Measure(split.users, answers, job.seed, report);
    Compare(split.users, answers, entries.front().second, job.seed, report);
    for (const auto& [other, theirs] : entries) {
      if (other != name && IsVersionName(name) && IsVersionName(other))
        ReportDifferences(split.users, answers, theirs, job.seed,
                          report.Slice(SliceAgainst(other)));
    }
    MeasureBriefly(split.users, trial.newcomers, job.seed, report.Slice("three reviews"));
  };
  const double share = 1.0 / (experiment.contenders.size() + 1);
  for (size_t i = 0; i < experiment.contenders.size(); ++i) {
    const Contender& contender = experiment.contenders[i];
    const Job part = job.Begin("training", i * share, (i + 1) * share);
    ASSIGN_OR_RETURN(const Recipe recipe, Tuned(contender, experiment, data, part, evaluation));
    ASSIGN_OR_RETURN(Trial trial, examiner.Try(recipe, part));
    if (contender.on_curve()) {
      MeasureBriefly(split.users, trial.answers, job.seed, contender.ReportTo(evaluation));
      continue;
    }
    enter(contender.name, std::move(trial));
    if (const std::optional<Grid>& grid = examiner.grid())
      grid->Tabulate(ThresholdOf(recipe), job.seed, contender.ReportTo(evaluation));
  }
  RETURN_IF_ERROR(TryBaselines(*experiment.registry, data, split,
                               job.Begin("measuring the baselines", 1 - share, 1), enter));
  EndCurvesWithData(experiment, evaluation);
  MarkChoicesOnCurves("log_loss", evaluation);
  if (kept != nullptr && protocol.keep_predictions()) *kept = HeldOutReviews(data, split, entries);
  return absl::OkStatus();
}

}  // namespace maitre
