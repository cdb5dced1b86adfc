// Times the per-user models and the topic models on data that is in memory, as their peers are.
//
//   time-taste grid DATA_FOLDER POSITIVE_WORDS NEGATIVE_WORDS USERS [CLASSIFIER_TO_LEAVE_OUT]
//     Validates and tests the write-up's grid for the heaviest users. Prints the seconds, the
//     number of users, and each pipeline's AUC.
//   time-taste vote DATA_FOLDER POSITIVE_WORDS NEGATIVE_WORDS USER_ID BUSINESS_ID...
//     Goes from text to shares of these restaurants, with each of the grid's four linear SVMs by
//     itself. Prints a line for each: the seconds, less those of fitting, then the shares.
//   time-taste default DATA_FOLDER
//     Prints the CPU time that the default model takes to train, to answer a request for the top
//     ten by a user and by the author of a review, and to take in one changed restaurant.
//   time-taste fit MATRIX COLUMNS STEP OUT_FILE
//     Fits a transform to the compressed rows MATRIX.starts, MATRIX.indices and MATRIX.values, and
//     transforms them. Prints the seconds, and writes the state that the component saves.
#include <ctime>
#include <fstream>
#include <iostream>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "bench/driver.h"
#include "engine/learning.h"
#include "engine/pipeline/instance.h"
#include "engine/pipeline/word_lists.h"
#include "engine/presets.h"
#include "engine/taste/per_user/pipeline_grid.h"
#include "engine/taste/serving/recommender.h"

namespace maitre {
namespace {

using Words = absl::Span<const std::string>;

absl::StatusOr<VotingRules> PaperRules(const Registry& registry, const std::string& positive,
                                       const std::string& negative) {
  v1::Candidate candidate;
  candidate.set_preset("paper");
  (*candidate.mutable_settings())[kPositiveWords] = positive;
  (*candidate.mutable_settings())[kNegativeWords] = negative;
  ASSIGN_OR_RETURN(const Recipe recipe, RecipeOf(registry, v1::TASTE, candidate));
  return VotingRules::Of(recipe);
}

absl::Status TimeGrid(const Snapshot& snapshot, VotingRules rules, Words words) {
  v1::TasteProtocol protocol;
  protocol.set_heaviest_users(std::stoi(words[0]));
  ASSIGN_OR_RETURN(const TestSplit split, TestSplit::Of(snapshot, protocol, 0));
  rules.users = snapshot.reviews().size();
  for (size_t i = rules.pipelines.size(); i-- > 0;) {
    if (words.back() != rules.pipelines[i].learner->component->name) continue;
    rules.pipelines.erase(rules.pipelines.begin() + i);
    rules.names.erase(rules.names.begin() + i);
  }

  const Stopwatch stopwatch;
  ASSIGN_OR_RETURN(const PipelineGrid grid,
                   PipelineGrid::Run(rules, snapshot, split, {.parallel = true}));
  std::cout << stopwatch.Seconds() << " " << split.users.size();
  v1::Evaluation evaluation;
  grid.Tabulate(rules.threshold, 0, {evaluation});
  for (const v1::Measurement& each : evaluation.measurements()) {
    if (each.metric() == "auc" && each.slice() == "grid of " &&
        std::ranges::count(rules.names, each.candidate()) > 0)
      std::cout << " " << each.value();
  }
  std::cout << "\n";
  return absl::OkStatus();
}

absl::Status TimeVotes(const Snapshot& snapshot, const VotingRules& rules, Words words) {
  const std::string& user = words.front();
  const absl::flat_hash_set<absl::string_view> asked(words.begin() + 1, words.end());
  std::vector<bool> unread;
  for (const Review& review : snapshot.reviews())
    unread.push_back(review.user_id != user && !asked.contains(review.business_id));
  const std::vector<uint32_t> restaurants = RestaurantsIn(snapshot);
  std::vector<uint32_t> candidates;
  for (const std::string& id : words.subspan(1)) {
    const auto found = std::ranges::find(restaurants, snapshot.Find(id));
    if (found == restaurants.end()) return absl::NotFoundError(id + " is no restaurant");
    candidates.push_back(found - restaurants.begin());
  }

  for (const Pipeline& pipeline : rules.pipelines) {
    if (pipeline.learner->component->name != absl::string_view("linear_svm")) continue;
    const Stopwatch stopwatch;
    const ReviewPool pool(snapshot, unread, {user});
    ASSIGN_OR_RETURN(const auto shares, pool.Shares(user, {&pipeline, 1}, candidates, 0));
    const double seconds = stopwatch.Seconds();
    // The peer's models are fitted before its clock starts.
    const Stopwatch fitting;
    RETURN_IF_ERROR(pool.Shares(user, {&pipeline, 1}, {}, 0).status());
    std::cout << seconds - fitting.Seconds() << " " << absl::StrJoin(shares.front(), " ") << "\n";
  }
  return absl::OkStatus();
}

// Prints the mean CPU time of work(i), for each i below `count`.
absl::Status PrintCpuTime(const char* name, size_t count,
                          absl::FunctionRef<absl::Status(size_t)> work) {
  const std::clock_t start = std::clock();
  for (size_t i = 0; i < count; ++i) RETURN_IF_ERROR(work(i));
  std::cout << name << ": " << 1e3 * (std::clock() - start) / CLOCKS_PER_SEC / count << " ms\n";
  return absl::OkStatus();
}

absl::Status TimeDefault(const Registry& registry, const Snapshot& snapshot) {
  constexpr size_t kRequests = 5000;
  constexpr size_t kUpdates = 200;
  v1::TrainRequest training;
  training.set_task(v1::TASTE);
  TrainedModel trained;
  RETURN_IF_ERROR(PrintCpuTime("train", 1, [&](size_t) -> absl::Status {
    ASSIGN_OR_RETURN(trained, Train(registry, training, snapshot));
    return absl::OkStatus();
  }));
  ASSIGN_OR_RETURN(auto served, Recommender::Load(registry, trained.artifact, snapshot));

  const std::vector<uint32_t> restaurants = RestaurantsIn(snapshot);
  const Histories all = Histories::Of(snapshot, restaurants);
  const auto ask = [&](size_t user) {
    v1::RecommendRequest request;
    request.set_user_id(std::string(all.users[user].id));
    return served->Recommend(request).status();
  };
  RETURN_IF_ERROR(PrintCpuTime("recommend to a user", kRequests, [&](size_t i) {
    return ask(sdk::Combine(0, i) % all.users.size());
  }));
  if (all.ratings.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(PrintCpuTime("recommend to an author", kRequests, [&](size_t i) {
    return ask(all.ratings[sdk::Combine(0, i) % all.ratings.size()].user);
  }));
  return PrintCpuTime("update", kUpdates, [&](size_t i) -> absl::Status {
    const uint32_t position = restaurants[sdk::Combine(0, i) % restaurants.size()];
    Snapshot::Builder change;
    change.Add(snapshot.businesses()[position]);
    for (const Review& review : snapshot.ReviewsOf(position)) change.Add(review);
    for (const Event& event : snapshot.EventsOf(position)) change.Add(event);
    ASSIGN_OR_RETURN(served, served->Updated(std::move(change).Build()));
    return absl::OkStatus();
  });
}

absl::Status TimeFit(const Registry& registry, Words words) {
  const Block block = ReadBlock(words[0], std::stoi(words[1]));
  ASSIGN_OR_RETURN(Step step, Step::Parse(registry, words[2]));
  Instance transform(std::move(step));
  Block transformed;
  const Stopwatch stopwatch;
  RETURN_IF_ERROR(transform.Fit({.blocks = {block.View()}}, {.parallel = true}, &transformed));
  std::cout << stopwatch.Seconds() << "\n";
  std::ofstream file(words[3], std::ios::binary);
  sdk::State state([&](std::string_view bytes) { file << bytes; });
  state(transform);
  return absl::OkStatus();
}

}  // namespace

absl::Status RunDriver(const Registry& registry, Words words) {
  if (words.size() == 2 && words[0] == "default") {
    ASSIGN_OR_RETURN(const Snapshot snapshot, ReadFolder(words[1]));
    return TimeDefault(registry, snapshot);
  }
  if (words.size() == 5 && words[0] == "fit") return TimeFit(registry, words.subspan(1));
  if (words.size() < 5 || (words[0] != "grid" && words[0] != "vote"))
    return absl::InvalidArgumentError("see bench/time_taste.cc for the arguments");
  ASSIGN_OR_RETURN(const Snapshot snapshot, ReadFolder(words[1]));
  ASSIGN_OR_RETURN(const VotingRules rules, PaperRules(registry, words[2], words[3]));
  return words[0] == "grid" ? TimeGrid(snapshot, rules, words.subspan(4))
                            : TimeVotes(snapshot, rules, words.subspan(4));
}

}  // namespace maitre
