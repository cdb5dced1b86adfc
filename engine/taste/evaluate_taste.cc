#include "engine/taste/evaluate_taste.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "absl/container/flat_hash_map.h"
#include "engine/evaluation/split.h"
#include "engine/parallel.h"
#include "engine/records/status.h"
#include "engine/taste/taste_model.h"

namespace maitre {
namespace {

constexpr uint32_t kHoldOutOneIn = 4;
constexpr uint32_t kFewestReviews = 20;
constexpr size_t kListLength = 20;
constexpr size_t kNewcomerRatings = 3;

struct TestUser {
  absl::string_view id;
  std::vector<MaitreRating> history;
  std::vector<MaitreRating> held;
};

struct Split {
  std::vector<TestUser> users;
  std::vector<bool> hidden;  // Along snapshot.reviews().
  size_t held_count = 0;
  std::vector<float> popularity;  // Training ratings of each restaurant.
  float like_rate = 0;            // In the test users' histories.
};

Split HoldOut(const Snapshot& snapshot, absl::Span<const uint32_t> restaurants,
              const Histories& all, bool validation) {
  Split split = {.hidden = std::vector<bool>(snapshot.reviews().size()),
                 .popularity = std::vector<float>(restaurants.size())};
  Ratio likes;
  for (uint32_t user = 0; user < all.users.size(); ++user) {
    TestUser test = {.id = all.users[user].id};
    for (const MaitreRating& rating : all.RatingsOf(user)) {
      const uint32_t review = all.reviews[&rating - all.ratings.data()];
      Part part = Part::kTraining;
      if (all.users[user].review_count >= kFewestReviews && review != Histories::kNoSingleReview) {
        part = PartOf(absl::StrCat(all.users[user].id, "|", snapshot.reviews()[review].business_id),
                      kHoldOutOneIn);
      }
      if (part == Part::kTraining || (part == Part::kValidation && !validation)) {
        test.history.push_back(rating);
        ++split.popularity[rating.restaurant];
        continue;
      }
      split.hidden[review] = true;
      if (validation == (part == Part::kValidation)) test.held.push_back(rating);
    }
    if (test.held.empty()) continue;
    likes.Add(std::ranges::count_if(test.history, Likes), test.history.size());
    split.held_count += test.held.size();
    split.users.push_back(std::move(test));
  }
  split.like_rate = likes.Result().value_or(Estimate{0.5}).value;
  return split;
}

// The like rate of the best quarter, with a tie at the cut counting at its expected value.
double TopQuarterPrecision(std::vector<Outcome> outcomes) {
  std::ranges::sort(outcomes, std::greater(), &Outcome::score);
  const size_t picks = (outcomes.size() + 3) / 4;
  const auto tied = std::ranges::equal_range(outcomes, outcomes[picks - 1].score, std::greater(),
                                             &Outcome::score);
  const double tied_rate = 1.0 * std::ranges::count_if(tied, &Outcome::happened) / tied.size();
  const double above = std::ranges::count_if(outcomes.begin(), tied.begin(), &Outcome::happened);
  return (above + tied_rate * (picks - (tied.begin() - outcomes.begin()))) / picks;
}

// What one candidate said of one test user.
struct Answer {
  std::vector<Outcome> outcomes;  // Empty if it gives no chances.
  std::vector<uint32_t> list;     // Empty if it gives no order.
};

void MeasureChances(absl::Span<const Answer> answers, uint64_t seed, const Report& report) {
  std::vector<Outcome> all;
  Ratio user_auc, loss, accuracy, precision, gap;
  for (const Answer& answer : answers) {
    if (answer.outcomes.empty()) return;
    double lost = 0;
    double right = 0;
    double excess = 0;
    for (const Outcome& outcome : answer.outcomes) {
      all.push_back(outcome);
      lost += LogLoss(outcome.score, outcome.happened);
      right += (outcome.score >= 0.5) == outcome.happened;
      excess += outcome.score - outcome.happened;
    }
    gap.Add(excess, answer.outcomes.size());
    loss.Add(lost, answer.outcomes.size());
    accuracy.Add(right, answer.outcomes.size());
    precision.Add(TopQuarterPrecision(answer.outcomes));
    if (const std::optional<double> auc = Auc(answer.outcomes)) user_auc.Add(*auc);
  }
  report.Add("auc", AucWithInterval(std::move(all), seed));
  report.Add("user_auc", user_auc.Result());
  report.Add("log_loss", loss.Result());
  report.Add("calibration_gap", gap.Result());
  report.Add("accuracy", accuracy.Result());
  report.Add("top_quarter_precision", precision.Result());
}

void MeasureLists(absl::Span<const TestUser> users, absl::Span<const Answer> answers,
                  const Report& report) {
  Ratio recall, ndcg;
  for (size_t i = 0; i < users.size(); ++i) {
    const size_t liked = std::ranges::count_if(users[i].held, Likes);
    if (liked == 0 || answers[i].list.empty()) continue;
    double hits = 0;
    double gain = 0;
    double ideal = 0;
    for (size_t place = 0; place < answers[i].list.size(); ++place) {
      const auto found =
          std::ranges::find(users[i].held, answers[i].list[place], &MaitreRating::restaurant);
      const bool hit = found != users[i].held.end() && Likes(*found);
      hits += hit;
      gain += hit / std::log2(place + 2);
      ideal += (place < liked) / std::log2(place + 2);
    }
    recall.Add(hits / liked);
    ndcg.Add(gain / ideal);
  }
  report.Add("recall_at_20", recall.Result());
  report.Add("ndcg_at_20", ndcg.Result());
}

// Gives either or both parts of Scores, for the whole catalogue.
using ScoreHistory = absl::FunctionRef<absl::StatusOr<Scores>(absl::Span<const MaitreRating>)>;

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

absl::Status MeasureSlice(absl::Span<const TestUser> users, bool newcomers, uint64_t seed,
                          const Report& report, ScoreHistory score) {
  std::vector<Answer> answers(users.size());
  RETURN_IF_ERROR(TryParallelFor(answers.size(), [&](size_t i) -> absl::Status {
    const TestUser& user = users[i];
    ASSIGN_OR_RETURN(Scores scores, score(newcomers ? FirstFew(user) : user.history));
    if (!scores.like.empty()) {
      for (const MaitreRating& rating : user.held) {
        answers[i].outcomes.push_back(
            {static_cast<uint32_t>(i), scores.like[rating.restaurant], Likes(rating)});
      }
    }
    if (!scores.order.empty()) {
      for (const MaitreRating& rating : user.history) scores.order[rating.restaurant] = -INFINITY;
      answers[i].list = Best(scores.order, kListLength);
    }
    return absl::OkStatus();
  }));
  MeasureChances(answers, seed, report);
  MeasureLists(users, answers, report);
  return absl::OkStatus();
}

absl::Status Measure(absl::Span<const TestUser> users, uint64_t seed, const Report& report,
                     ScoreHistory score) {
  RETURN_IF_ERROR(MeasureSlice(users, /*newcomers=*/false, seed, report, score));
  return MeasureSlice(users, /*newcomers=*/true, seed, report.Slice("three reviews"), score);
}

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

}  // namespace

absl::Status EvaluateTaste(const Experiment& experiment, const Snapshot& snapshot, const Job& job,
                           v1::Evaluation& evaluation) {
  const std::vector<Contender>& contenders = experiment.contenders;
  const bool validation = experiment.validation;
  const std::vector<uint32_t> restaurants = RestaurantsIn(snapshot);
  const Histories all = Histories::Of(snapshot, restaurants);
  RETURN_IF_ERROR(CheckLearnable(all));
  const Split split = HoldOut(snapshot, restaurants, all, validation);
  if (split.users.empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat("evaluating tastes takes users with ", kFewestReviews,
                     " or more restaurant reviews, and the dataset has none"));
  }
  evaluation.set_protocol(
      absl::StrCat(validation ? "Validated" : "Tested", " on ", split.held_count, " ratings by ",
                   split.users.size(), " users with ", kFewestReviews,
                   " or more reviews, chosen by a hash of their ids and hidden from training."));

  for (size_t i = 0; i < contenders.size(); ++i) {
    TasteModel model(contenders[i].recipe);
    RETURN_IF_ERROR(model.Fit(
        snapshot, split.hidden,
        job.Begin("training", 1.0 * i / contenders.size(), (i + 1.0) / contenders.size())));
    ASSIGN_OR_RETURN(const Histories read, model.Read(snapshot, restaurants, split.hidden, job));
    RETURN_IF_ERROR(Measure(WithHistories(split.users, read), job.seed,
                            contenders[i].ReportTo(evaluation),
                            [&](auto history) { return model.Score(history, model.catalogue()); }));
  }
  RETURN_IF_ERROR(Measure(split.users, job.seed, {evaluation, "always like"}, [&](auto) {
    return Scores{.like = std::vector<float>(restaurants.size(), split.like_rate)};
  }));
  return Measure(split.users, job.seed, {evaluation, "popularity"},
                 [&](auto) { return Scores{.order = split.popularity}; });
}

}  // namespace maitre
