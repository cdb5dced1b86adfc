#include "engine/taste/evaluation/evaluator.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "base/status.h"
#include "engine/parallel.h"
#include "engine/taste/evaluation/like_baselines.h"
#include "engine/taste/evaluation/list_baselines.h"
#include "engine/taste/serving/ranking.h"
#include "engine/taste/taste_model.h"
#include "maitre/hash.h"

namespace maitre {
namespace {

constexpr size_t kNewcomerRatings = 3;

using Actions = absl::Span<const Action>;
using Restaurants = absl::Span<const uint32_t>;

// How a model or a baseline answers, given a user's history. Either function may be empty.
struct Method {
  std::function<absl::StatusOr<std::vector<float>>(const TestUser&, Actions, Restaurants)> chances;
  // Returns the best restaurants of the catalogue, leaving out the given ones.
  std::function<absl::StatusOr<std::vector<uint32_t>>(Actions, Restaurants)> list;
  float least_chance = 0;  // It recommends a restaurant whose chance is at least this.
};

Method MethodOf(const TasteModel& model) {
  Method method = {.least_chance = kRecommendedChance};
  const Catalogue& catalogue = model.catalogue();
  if (model.gives_chances()) {
    method.chances = [&](const TestUser&, Actions actions, Restaurants asked) {
      return model.Chances(model.HistoryOf(actions, catalogue), catalogue, asked);
    };
  }
  method.list = [&](Actions actions, Restaurants barred) -> absl::StatusOr<std::vector<uint32_t>> {
    const History history = model.HistoryOf(actions, catalogue);
    Ranking ranking(model, history, catalogue, std::nullopt);
    RETURN_IF_ERROR(ranking.UseModelOrder());
    for (const uint32_t restaurant : barred) ranking.Drop(restaurant);
    ASSIGN_OR_RETURN(const std::vector<Ranked> best,
                     ranking.Take(kListLength, 0, [](uint32_t) { return true; }));
    std::vector<uint32_t> restaurants;
    for (const Ranked& each : best) restaurants.push_back(each.position);
    return restaurants;
  };
  return method;
}

// The few ratings that a user would have come with as a newcomer, chosen by a hash.
std::vector<Action> FirstFew(absl::string_view user, Actions history) {
  std::vector<Action> few;
  std::ranges::copy_if(history, std::back_inserter(few),
                       [](const Action& action) { return action.stars > 0; });
  std::ranges::sort(few, {}, [seed = sdk::Hash({user.data(), user.size()})](const Action& action) {
    return sdk::Combine(seed, action.restaurant);
  });
  few.resize(std::min(few.size(), kNewcomerRatings));
  std::ranges::sort(few, {}, &Action::restaurant);
  return few;
}

absl::StatusOr<Answer> Ask(const Method& method, const TestSplit& split, const TestUser& user,
                           Actions history) {
  Answer answer;
  if (method.chances && !user.held.empty()) {
    std::vector<uint32_t> held;
    for (const MaitreRating& rating : user.held) held.push_back(rating.restaurant);
    ASSIGN_OR_RETURN(answer.chances, method.chances(user, history, held));
    for (const float chance : answer.chances)
      answer.recommended.push_back(chance >= method.least_chance);
  }
  if (method.list && !user.chosen.empty()) {
    std::vector<uint32_t> barred = split.unknown;
    for (const Action& action : user.history) {
      if (TakesOffLists(action.kind)) barred.push_back(action.restaurant);
    }
    ASSIGN_OR_RETURN(answer.list, method.list(history, barred));
  }
  return answer;
}

// Finds the test users in the training part, as a model or a baseline reads it.
class TrainingHistories {
 public:
  explicit TrainingHistories(Histories histories) : histories_(std::move(histories)) {
    for (uint32_t user = 0; user < histories_.users.size(); ++user)
      numbers_[histories_.users[user].id] = user;
  }

  const Histories& histories() const { return histories_; }
  // The user's number in histories(). In a split by time, every test user has one.
  uint32_t NumberOf(const TestUser& user) const { return numbers_.at(user.id); }
  Actions ActionsOf(const TestUser& user) const {
    return numbers_.contains(user.id) ? histories_.ActionsOf(NumberOf(user)) : Actions();
  }

 private:
  Histories histories_;
  absl::flat_hash_map<absl::string_view, uint32_t> numbers_;
};

absl::StatusOr<Predictions> AskAll(const TestSplit& split, const TrainingHistories& training,
                                   const Method& method) {
  const auto ask = [&](absl::Span<const TestUser> users, bool with_few, Answers& answers) {
    answers.resize(users.size());
    return TryParallelFor(users.size(), [&](size_t i) -> absl::Status {
      const Actions all = training.ActionsOf(users[i]);
      const std::vector<Action> few = with_few ? FirstFew(users[i].id, all) : std::vector<Action>();
      ASSIGN_OR_RETURN(answers[i], Ask(method, split, users[i], with_few ? few : all));
      return absl::OkStatus();
    });
  };
  Predictions result;
  RETURN_IF_ERROR(ask(split.users, /*with_few=*/false, result.answers));
  const bool at_random = split.of_ratings_at_random();
  RETURN_IF_ERROR(ask(at_random ? split.users : split.light_users, at_random, result.newcomers));
  return result;
}

// Gives everybody the share of likes among the test users' training ratings.
Method AlwaysLike(const TestSplit& split) {
  Ratio likes;
  for (const TestUser& user : split.users) {
    for (const Action& action : user.history)
      likes.Add(action.stars >= kLikeStars, action.stars > 0);
  }
  const float rate = likes.Result().value_or(Estimate{0.5}).value;
  return {.chances = [rate](const TestUser&, Actions, Restaurants asked) {
    return std::vector<float>(asked.size(), rate);
  }};
}

}  // namespace

float ThresholdOf(const Recipe& recipe) { return recipe.setting("threshold").number; }

absl::StatusOr<Predictions> Evaluator::Try(const Recipe& recipe, const Job& job) {
  if (!IsPerUser(recipe)) {
    grid_.reset();
    return TryStacked(recipe, job);
  }
  ASSIGN_OR_RETURN(const Recipe without_threshold, recipe.With("threshold", "0"));
  // The text form lists a map's entries in order, as the binary form need not.
  if (std::string text = without_threshold.ToProto().DebugString();
      !grid_ || text != last_recipe_) {
    ASSIGN_OR_RETURN(fallback_, TryStacked(recipe, job.Begin("training", 0, 0.1)));
    ASSIGN_OR_RETURN(VotingRules rules, VotingRules::Of(recipe));
    ASSIGN_OR_RETURN(grid_,
                     PipelineGrid::Run(std::move(rules), snapshot_, split_,
                                       job.Begin("fitting each user's classifiers", 0.1, 1)));
    last_recipe_ = std::move(text);
  }
  Predictions result = fallback_;
  grid_->ReplaceAnswers(ThresholdOf(recipe), result.answers);
  return result;
}

absl::StatusOr<Predictions> Evaluator::TryStacked(const Recipe& recipe, const Job& job) const {
  TasteModel model(recipe);
  RETURN_IF_ERROR(model.Fit(snapshot_, split_.hidden, job));
  // A model may read stars from the text of reviews that have none.
  ASSIGN_OR_RETURN(Histories training,
                   model.Read(snapshot_, RestaurantsIn(snapshot_), split_.hidden, job));
  return AskAll(split_, TrainingHistories(std::move(training)), MethodOf(model));
}

absl::StatusOr<std::vector<Predictions>> Evaluator::TryBaselines(const Job& job) const {
  const std::vector<uint32_t> restaurants = RestaurantsIn(snapshot_);
  const TrainingHistories training(Histories::Of(snapshot_, restaurants, split_.hidden));
  std::vector<Predictions> results;
  absl::Status status;
  const auto add = [&](const char* name, const Method& method) {
    job.progress.Report(job.stage, results.size() / (results.size() + 3.0));
    absl::StatusOr<Predictions> result = AskAll(split_, training, method);
    status.Update(result.status());
    if (result.ok()) results.emplace_back(*std::move(result)).name = name;
  };
  const auto add_lists = [&](const char* name, const ListScores& scores_of) {
    const auto list = [&](Actions actions, Restaurants barred) {
      std::vector<float> scores = scores_of(actions);
      for (const uint32_t restaurant : barred) scores[restaurant] = -INFINITY;
      return Best(scores, kListLength);
    };
    add(name, {.list = list});
  };
  const auto add_chances = [&](const char* name, const LikeChance& chance_of) {
    const auto chances = [&](const TestUser& user, Actions, Restaurants asked) {
      std::vector<float> all;
      for (const uint32_t restaurant : asked)
        all.push_back(chance_of(training.NumberOf(user), restaurant));
      return all;
    };
    add(name, {chances, {}, absl::string_view(name) == "always like" ? 0 : kRecommendedChance});
  };
  const Histories& earlier = training.histories();
  if (split_.of_ratings_at_random()) {
    add("always like", AlwaysLike(split_));
    ForEachListBaseline(snapshot_, earlier, std::nullopt, add_lists);
  } else {
    ForEachListBaseline(snapshot_, earlier, split_.cut_day, add_lists);
    if (split_.RatingCount() > 0 && !earlier.ratings.empty())
      ForEachLikeBaseline(earlier, restaurants.size(), split_.cut_day, split_.test_days,
                          add_chances);
  }
  RETURN_IF_ERROR(status);
  return results;
}

}  // namespace maitre
