#include "engine/taste/evaluation/trials.h"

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

// What a candidate makes of a user's history. Either part may be missing.
struct Adviser {
  std::function<absl::StatusOr<std::vector<float>>(const TestUser&, Actions, Restaurants)> chances;
  // The best of the catalogue, without the given restaurants.
  std::function<absl::StatusOr<std::vector<uint32_t>>(Actions, Restaurants)> list;
  float least_chance = 0;  // From which it recommends.
};

Adviser AdviserOf(const TasteModel& model) {
  Adviser adviser = {.least_chance = kRecommendedChance};
  const Catalogue& catalogue = model.catalogue();
  if (model.gives_chances()) {
    adviser.chances = [&](const TestUser&, Actions actions, Restaurants asked) {
      return model.Chances(model.HistoryOf(actions, catalogue), catalogue, asked);
    };
  }
  adviser.list = [&](Actions actions, Restaurants barred) -> absl::StatusOr<std::vector<uint32_t>> {
    const History history = model.HistoryOf(actions, catalogue);
    Ranking ranking(model, history, catalogue, std::nullopt);
    RETURN_IF_ERROR(ranking.Survey());
    for (const uint32_t restaurant : barred) ranking.Drop(restaurant);
    ASSIGN_OR_RETURN(const std::vector<Ranked> best,
                     ranking.Take(kListLength, 0, [](uint32_t) { return true; }));
    std::vector<uint32_t> restaurants;
    for (const Ranked& each : best) restaurants.push_back(each.position);
    return restaurants;
  };
  return adviser;
}

std::vector<uint32_t> ListBy(std::vector<float> order, Restaurants barred) {
  for (const uint32_t restaurant : barred) order[restaurant] = -INFINITY;
  return Best(order, kListLength);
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

absl::StatusOr<Answer> Ask(const Adviser& adviser, const TestSplit& split, const TestUser& user,
                           Actions history) {
  Answer answer;
  if (adviser.chances && !user.held.empty()) {
    std::vector<uint32_t> held;
    for (const MaitreRating& rating : user.held) held.push_back(rating.restaurant);
    ASSIGN_OR_RETURN(answer.chances, adviser.chances(user, history, held));
    for (const float chance : answer.chances)
      answer.recommended.push_back(chance >= adviser.least_chance);
  }
  if (adviser.list && !user.chosen.empty()) {
    std::vector<uint32_t> barred = split.unknown;
    for (const Action& action : user.history) {
      if (LeavesFeed(action.kind)) barred.push_back(action.restaurant);
    }
    ASSIGN_OR_RETURN(answer.list, adviser.list(history, barred));
  }
  return answer;
}

// Finds the test users in the training part, as a model or a baseline reads it.
class Readings {
 public:
  explicit Readings(Histories histories) : histories_(std::move(histories)) {
    for (uint32_t user = 0; user < histories_.users.size(); ++user)
      numbers_[histories_.users[user].id] = user;
  }

  const Histories& histories() const { return histories_; }
  // In a split by time, every test user has one.
  uint32_t NumberOf(const TestUser& user) const { return numbers_.at(user.id); }
  Actions ActionsOf(const TestUser& user) const {
    return numbers_.contains(user.id) ? histories_.ActionsOf(NumberOf(user)) : Actions();
  }

 private:
  Histories histories_;
  absl::flat_hash_map<absl::string_view, uint32_t> numbers_;
};

absl::StatusOr<Trial> AskAll(const TestSplit& split, const Readings& read, const Adviser& adviser) {
  const bool with_few = split.of_ratings_at_random();
  const std::vector<TestUser>& newcomers = with_few ? split.users : split.light_users;
  Trial trial = {.answers = Answers(split.users.size()), .newcomers = Answers(newcomers.size())};
  RETURN_IF_ERROR(TryParallelFor(split.users.size(), [&](size_t i) -> absl::Status {
    const TestUser& user = split.users[i];
    ASSIGN_OR_RETURN(trial.answers[i], Ask(adviser, split, user, read.ActionsOf(user)));
    return absl::OkStatus();
  }));
  RETURN_IF_ERROR(TryParallelFor(newcomers.size(), [&](size_t i) -> absl::Status {
    const TestUser& user = newcomers[i];
    const Actions all = read.ActionsOf(user);
    ASSIGN_OR_RETURN(trial.newcomers[i], with_few
                                             ? Ask(adviser, split, user, FirstFew(user.id, all))
                                             : Ask(adviser, split, user, all));
    return absl::OkStatus();
  }));
  return trial;
}

using AddBaseline = absl::FunctionRef<void(const char* name, const Adviser&)>;

// For a split by time, or one of events.
void AddBaselinesOfNext(const Snapshot& snapshot, const TestSplit& split, const Readings& read,
                        AddBaseline add) {
  const Histories& earlier = read.histories();
  ForEachListBaseline(snapshot, earlier, split.cut_day, [&](const char* name, const auto& scores) {
    add(name, {.list = [&](Actions actions, Restaurants barred) {
          return ListBy(scores(actions), barred);
        }});
  });
  if (split.RatingCount() == 0 || earlier.ratings.empty()) return;
  ForEachLikeBaseline(earlier, RestaurantsIn(snapshot).size(), split.cut_day, split.test_days,
                      [&](const char* name, const LikeChance& chance_of) {
                        const auto chances = [&](const TestUser& user, Actions, Restaurants asked) {
                          std::vector<float> all;
                          for (const uint32_t restaurant : asked)
                            all.push_back(chance_of(read.NumberOf(user), restaurant));
                          return all;
                        };
                        const bool constant = absl::string_view(name) == "always like";
                        add(name, {chances, {}, constant ? 0 : kRecommendedChance});
                      });
}

absl::Status AddBaselinesOfRatings(const Registry& registry, size_t restaurants,
                                   const TestSplit& split, const Readings& read, const Job& job,
                                   AddBaseline add) {
  Ratio likes;
  for (const TestUser& user : split.users) {
    const auto count_from = [&](float stars) {
      return std::ranges::count_if(user.history,
                                   [&](const Action& action) { return action.stars >= stars; });
    };
    likes.Add(count_from(kLikeStars), count_from(1));
  }
  const float rate = likes.Result().value_or(Estimate{0.5}).value;
  add("always like", {.chances = [&](const TestUser&, Actions, Restaurants asked) {
        return std::vector<float>(asked.size(), rate);
      }});

  const std::vector<MaitreRating>& ratings = read.histories().ratings;
  std::vector<float> popularity(restaurants);
  for (const MaitreRating& rating : ratings) ++popularity[rating.restaurant];
  add("popularity",
      {.list = [&](Actions, Restaurants barred) { return ListBy(popularity, barred); }});

  ASSIGN_OR_RETURN(Step covisits, Step::Parse(registry, "covisits"));
  Features none;
  Scorers neighbours({Pipeline{.learner = std::move(covisits)}}, none);
  const Catalogue catalogue = {.size = static_cast<uint32_t>(restaurants)};
  RETURN_IF_ERROR(neighbours.Fit({.ratings = ratings}, catalogue, job));
  const auto linked = [&](Actions actions,
                          Restaurants barred) -> absl::StatusOr<std::vector<uint32_t>> {
    History history;
    for (const Action& action : actions) {
      if (action.stars > 0) history.ratings.push_back({0, action.restaurant, action.stars});
    }
    ASSIGN_OR_RETURN(const Signals signals, neighbours.Score(history, catalogue, {}));
    const auto scores = signals.blocks.front().Row(0);
    return ListBy({scores.begin(), scores.end()}, barred);
  };
  add("item neighbours", {.list = linked});
  return absl::OkStatus();
}

}  // namespace

float ThresholdOf(const Recipe& recipe) { return recipe.setting("threshold").number; }

absl::StatusOr<Trial> Examiner::Try(const Recipe& recipe, const Job& job) {
  if (!IsPerUser(recipe)) {
    grid_.reset();
    return TryStacked(recipe, job);
  }
  ASSIGN_OR_RETURN(const Recipe essence, recipe.With("threshold", "0"));
  // The text form lists a map's entries in order, as the binary form need not.
  if (std::string text = essence.ToProto().DebugString(); !grid_ || text != last_essence_) {
    ASSIGN_OR_RETURN(fallback_, TryStacked(recipe, job.Begin("training", 0, 0.1)));
    ASSIGN_OR_RETURN(VotingRules rules, VotingRules::Of(recipe));
    ASSIGN_OR_RETURN(grid_,
                     PipelineGrid::Run(std::move(rules), snapshot_, split_,
                                       job.Begin("fitting each user's classifiers", 0.1, 1)));
    last_essence_ = std::move(text);
  }
  Trial trial = fallback_;
  grid_->Overrule(ThresholdOf(recipe), trial.answers);
  return trial;
}

absl::StatusOr<Trial> Examiner::TryStacked(const Recipe& recipe, const Job& job) const {
  TasteModel model(recipe);
  RETURN_IF_ERROR(model.Fit(snapshot_, split_.hidden, job));
  // A model may read stars from the text of reviews that have none.
  ASSIGN_OR_RETURN(Histories read,
                   model.Read(snapshot_, RestaurantsIn(snapshot_), split_.hidden, job));
  return AskAll(split_, Readings(std::move(read)), AdviserOf(model));
}

absl::StatusOr<std::vector<Trial>> Examiner::TryBaselines(const Registry& registry,
                                                          const Job& job) const {
  const std::vector<uint32_t> restaurants = RestaurantsIn(snapshot_);
  const Readings read(Histories::Of(snapshot_, restaurants, split_.hidden));
  std::vector<Trial> trials;
  absl::Status status;
  const auto add = [&](const char* name, const Adviser& adviser) {
    job.progress.Report(job.stage, trials.size() / (trials.size() + 3.0));
    absl::StatusOr<Trial> trial = AskAll(split_, read, adviser);
    status.Update(trial.status());
    if (trial.ok()) trials.emplace_back(*std::move(trial)).name = name;
  };
  if (split_.of_ratings_at_random()) {
    RETURN_IF_ERROR(AddBaselinesOfRatings(registry, restaurants.size(), split_, read, job, add));
  } else {
    AddBaselinesOfNext(snapshot_, split_, read, add);
  }
  RETURN_IF_ERROR(status);
  return trials;
}

}  // namespace maitre
