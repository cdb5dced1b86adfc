#include <tbb/task_arena.h>

#include <map>
#include <numeric>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "engine/learning.h"
#include "engine/presets.h"
#include "engine/taste/per_user/voting.h"
#include "engine/taste/serving/recommender.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using Response = v1::RecommendResponse;

constexpr char kWords[] = "words(min_rows=1) | linear_svm";

// Ann likes what is spicy and Bob what is mild; Cy likes everything. Each has rated 40 places.
// Nobody but strangers has reviewed "hotN", where N of ten reviews call the food spicy.
const Snapshot& Town() {
  static const Snapshot town = [] {
    Snapshot::Builder builder;
    const auto open = [&](const std::string& id) {
      v1::Business business;
      business.set_business_id(id);
      business.add_categories("Restaurants");
      builder.Add(business);
    };
    int count = 0;
    const auto review = [&](const std::string& user, const std::string& id, bool spicy,
                            bool liked) {
      builder.Add(Review{absl::StrCat(++count), id, user,
                         spicy ? "Spicy chillies everywhere." : "Mild porridge everywhere.",
                         liked ? 5 : 2});
    };
    for (int i = 0; i < 40; ++i) {
      const std::string id = absl::StrCat("known", i);
      const bool spicy = i % 2 == 0;
      open(id);
      review("ann-the-user", id, spicy, spicy);
      review("bob", id, spicy, !spicy);
      review("cy", id, spicy, true);
    }
    for (const int spicy : {0, 3, 6, 7, 10}) {
      const std::string id = absl::StrCat("hot", spicy);
      open(id);
      for (int i = 0; i < 10; ++i) review(absl::StrCat("stranger", i), id, i < spicy, i % 2 == 0);
    }
    open("unreviewed");
    return std::move(builder).Build();
  }();
  return town;
}

absl::StatusOr<TrainedModel> Trained(const std::string& pipeline,
                                     const std::map<std::string, std::string>& settings = {}) {
  v1::TrainRequest request;
  request.set_task(v1::TASTE);
  request.mutable_candidate()->set_pipeline(pipeline);
  request.mutable_candidate()->mutable_settings()->insert(settings.begin(), settings.end());
  return Train(Plugins(), request, Town());
}

Response Ask(const TrainedModel& model, const std::string& user,
             const std::vector<std::string>& candidates = {}, const Snapshot& data = Town()) {
  v1::RecommendRequest request;
  request.set_user_id(user);
  request.mutable_candidate_ids()->Assign(candidates.begin(), candidates.end());
  return Ok(Ok(Recommender::Load(Plugins(), model.artifact, data))->Recommend(request));
}

std::vector<std::string> Ids(const Response& response) {
  std::vector<std::string> ids;
  for (const auto& each : response.recommendations()) ids.push_back(each.business_id());
  return ids;
}

TEST(PerUser, RecommendsFromSevenGoodReviewsInTen) {
  for (const char* pipeline : {kWords, "words(min_rows=1) | naive_bayes"}) {
    const TrainedModel model = Ok(Trained(pipeline));
    EXPECT_EQ(model.description.recipe().name(), "per_user");
    EXPECT_EQ(Ask(model, "bob").basis(), Response::OWN_CLASSIFIER);
    EXPECT_THAT(Ids(Ask(model, "ann-the-user")), ElementsAre("hot10", "hot7"));
    EXPECT_THAT(Ids(Ask(model, "bob")), ElementsAre("hot0", "hot3"));
    EXPECT_EQ(Ask(model, "cy").recommendations_size(), 5);
  }
  EXPECT_THAT(Ids(Ask(Ok(Trained(kWords, {{"threshold", "0.6"}})), "ann-the-user")),
              ElementsAre("hot10", "hot7", "hot6"));
  EXPECT_EQ(Ok(Trained("bias")).description.recipe().name(), "stacked");
}

TEST(PerUser, ScoresEveryCandidateByItsShare) {
  const Response answer = Ask(Ok(Trained(kWords)), "ann-the-user", {"hot3", "unreviewed", "hot10"});
  ASSERT_THAT(Ids(answer), ElementsAre("hot10", "hot3", "unreviewed"));
  EXPECT_NEAR(answer.recommendations(1).score(), 0.3, 1e-3);
  EXPECT_GT(answer.recommendations(0).like_probability(), 0.8);
  EXPECT_LT(answer.recommendations(0).like_probability(), 1);
  EXPECT_LT(answer.recommendations(1).like_probability(), 0.5);
}

TEST(PerUser, SaysWhenItFallsBack) {
  const TrainedModel model = Ok(Trained(kWords, {{"users", "1"}}));
  EXPECT_EQ(Ask(model, "ann-the-user").basis(), Response::OWN_CLASSIFIER);
  EXPECT_EQ(Ask(model, "bob").basis(), Response::NO_OWN_CLASSIFIER);
  EXPECT_EQ(Ask(model, "bob").recommendations_size(), 6);
  EXPECT_EQ(Ask(model, "nobody").basis(), Response::POPULARITY);
  const Snapshot erased = Edited(Town(), [](Review& r) { return r.user_id != "ann-the-user"; });
  EXPECT_EQ(Ask(model, "ann-the-user", {}, erased).basis(), Response::POPULARITY);
  EXPECT_THAT(Trained(kWords, {{"min_reviews", "41"}}).status().ToString(),
              HasSubstr("min_reviews"));
}

TEST(PerUser, KeepsNoTextOrIdAndIsTheSameOnOneThread) {
  const std::string artifact = Ok(Trained("words(min_rows=1) | forest")).artifact;
  for (const char* secret : {"ann-the-user", "chilli", "porridg"})
    EXPECT_THAT(artifact, Not(HasSubstr(secret)));
  tbb::task_arena(1).execute(
      [&] { EXPECT_TRUE(Ok(Trained("words(min_rows=1) | forest")).artifact == artifact); });
}

TEST(PerUser, UsesTheWordLists) {
  const auto list_of = [](const char* positive, const char* negative) {
    const auto model = Trained("sentiment | linear_svm",
                               {{"positive_words", positive}, {"negative_words", negative}});
    return Ids(Ask(Ok(model), "ann-the-user"));
  };
  EXPECT_THAT(list_of("spicy", "mild"), ElementsAre("hot10", "hot7"));
  EXPECT_THAT(list_of("absent", "unsaid"), Not(ElementsAre("hot10", "hot7")));
  const TrainedModel other = Ok(Trained("sentiment | similar", {{"positive_words", "spicy"}}));
  EXPECT_THAT(other.description.recipe().DebugString(), HasSubstr("positive=spicy"));
}

TEST(PerUser, APoolForSomeCandidatesVotesAsTheWholeDoes) {
  v1::Candidate candidate;
  candidate.set_pipeline(kWords);
  const VotingRules rules = Ok(VotingRules::Of(Ok(RecipeOf(Plugins(), v1::TASTE, candidate))));
  const std::vector<absl::string_view> voters = ChooseVoters(Sample(), {}, rules);
  const absl::string_view voter = voters.front();
  const std::vector<uint32_t> candidates = {0, 7, 3};
  const ReviewPool whole(Sample(), {}, voters);
  const ReviewPool part(Sample(), {}, {voter}, candidates);
  EXPECT_EQ(Ok(part.Shares(voter, rules.pipelines, candidates, 0)),
            Ok(whole.Shares(voter, rules.pipelines, candidates, 0)));
  EXPECT_EQ(Ok(part.Validate(voter, rules.pipelines, 0)).shares,
            Ok(whole.Validate(voter, rules.pipelines, 0)).shares);
}

TEST(PerUser, ChoosesTheMostPreciseAndThenTheBoldest) {
  const VoteShares votes = {.ratings = {{.stars = 5}, {.stars = 4}, {.stars = 1}},
                            .shares = {{1, 1, 1}, {1, 0, 0}, {1, 0.7, kNoVotes}, {0, 0, 0}}};
  EXPECT_EQ(votes.MostPrecise(0.7), 2);
  EXPECT_EQ(votes.MostPrecise(0.8), 1);
  EXPECT_EQ(votes.MostPrecise(0.7, {3, 0}), 0);
}

TEST(PerUser, ThePapersStudyTabulatesItsGrid) {
  constexpr int kUsers = 8;
  v1::EvaluateRequest request;
  request.set_task(v1::TASTE);
  request.set_study("paper");
  request.mutable_protocol()->mutable_taste()->set_heaviest_users(kUsers);
  const v1::Evaluation result = Ok(Evaluate(Plugins(), request, Sample()));
  const auto grid = [&](const std::string& row, const char* metric) {
    return Figure(result, row, metric, "grid of paper");
  };
  std::map<std::string, std::vector<double>> columns;
  std::map<std::string, double> summed_precision;
  std::vector<double> coverage;
  for (const v1::Measurement& row : result.measurements()) {
    if (row.slice() == "by threshold" && row.metric() == "coverage")
      coverage.push_back(row.value());
    if (row.metric() == "user_precision") {
      summed_precision[row.slice() == "grid of paper" ? row.candidate() : row.slice()] +=
          row.value() * row.n();
    }
    if (row.metric() != "wins") continue;
    for (const char* metric : {"wins", "wins_on_test", "shortlisted"})
      columns[metric].push_back(grid(row.candidate(), metric));
    EXPECT_EQ(grid(row.candidate(), "never_wins"), row.value() == 0);
  }
  const auto total = [&](const char* metric) {
    return std::reduce(columns[metric].begin(), columns[metric].end());
  };
  EXPECT_EQ(columns["wins"].size(), 12);
  EXPECT_EQ(total("wins"), kUsers);
  EXPECT_EQ(total("wins_on_test"), kUsers);
  EXPECT_EQ(total("shortlisted"), 3);
  for (const auto& [winners, row] :
       {std::pair{"winners on validation in paper", "best on validation"},
        {"winners on test in paper", "best on test (not a fair test)"}}) {
    EXPECT_NEAR(summed_precision.at(winners), summed_precision.at(row), 1e-9);
    summed_precision.erase(winners);
  }
  summed_precision.erase("recommend everything");  // It also counts users who get nothing else.
  EXPECT_EQ(std::ranges::max(summed_precision | std::views::values),
            summed_precision.at("best on test (not a fair test)"));
  EXPECT_LT(summed_precision.at("best on validation"),
            summed_precision.at("best on test (not a fair test)"));
  EXPECT_EQ(grid("best on validation", "precision"), Figure(result, "paper", "precision"));
  EXPECT_LT(Figure(result, "paper", "log_loss"), grid("best on validation", "log_loss"));
  EXPECT_EQ(grid("recommend everything", "precision_gain"), 0);
  ASSERT_EQ(coverage.size(), 5);
  EXPECT_EQ(coverage[2], Figure(result, "paper", "coverage"));
  EXPECT_GT(coverage.front(), coverage.back());
}

}  // namespace
}  // namespace maitre
