#include <tbb/task_arena.h>

#include <numeric>
#include <random>
#include <set>

#include "engine/learning.h"
#include "engine/presets.h"
#include "engine/taste/recommender.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using enum absl::StatusCode;

absl::StatusOr<TrainedModel> TrainTaste(const Snapshot& snapshot) {
  v1::TrainRequest request;
  request.set_task(v1::TASTE);
  return Train(Plugins(), request, snapshot);
}

const std::string& Artifact() {
  static const std::string artifact = Ok(TrainTaste(Sample())).artifact;
  return artifact;
}

absl::StatusOr<v1::RecommendResponse> Ask(absl::string_view user, int limit,
                                          std::vector<std::string> candidates = {},
                                          const Snapshot& snapshot = Sample()) {
  v1::RecommendRequest request;
  request.set_user_id(std::string(user));
  request.set_limit(limit);
  for (const std::string& id : candidates) request.add_candidate_ids(id);
  return Ok(Recommender::Load(Plugins(), Artifact(), snapshot))->Recommend(request);
}

// A review of a restaurant.
const Review& SomeReview() { return Sample().ReviewsOf(RestaurantsIn(Sample())[3])[0]; }

TEST(Taste, LearnsThePlantedTastes) {
  v1::EvaluateRequest request;
  request.set_task(v1::TASTE);
  const v1::Evaluation result = Ok(Evaluate(Plugins(), request, Sample()));
  EXPECT_GT(Figure(result, "default", "user_auc"),
            Figure(result, "user and restaurant bias", "user_auc") + 0.02);
  EXPECT_GT(Figure(result, "user and restaurant bias", "auc"),
            Figure(result, "restaurant's mean", "auc"));
  EXPECT_LT(Figure(result, "default", "log_loss"), Figure(result, "always like", "log_loss"));
  EXPECT_GT(Figure(result, "default", "recall_at_20"),
            1.5 * Figure(result, "popularity", "recall_at_20"));
}

TEST(Taste, AHiddenReviewReachesNoPartOfAModel) {
  const auto fit = [](const Snapshot& snapshot, const std::vector<bool>& hidden) {
    TasteModel model(Ok(RecipeOf(Plugins(), v1::TASTE, {})));
    Ok(model.Fit(snapshot, hidden, {.parallel = true}));
    std::string bytes;
    sdk::State([&](std::string_view piece) { bytes += piece; })(model);
    return bytes;
  };
  std::vector<bool> hidden(Sample().reviews().size());
  for (size_t i = 0; i < hidden.size(); i += 7) hidden[i] = true;
  size_t position = 0;
  EXPECT_TRUE(fit(Sample(), hidden) ==
              fit(Edited(Sample(), [&](Review&) { return !hidden[position++]; }), {}));
}

TEST(Taste, OneThreadTrainsTheSameModel) {
  EXPECT_TRUE(tbb::task_arena(1).execute([] { return Ok(TrainTaste(Sample())).artifact; }) ==
              Artifact());
}

TEST(Taste, TrainingNamesTheMissingField) {
  EXPECT_THAT(
      TrainTaste(Edited(Sample(), [](Review& review) { return review.user_id = {}, true; })),
      Fails(kFailedPrecondition, "\"user_id\""));
  EXPECT_THAT(TrainTaste(Edited(Sample(), [](Review& review) { return review.stars = {}, true; })),
              Fails(kFailedPrecondition, "\"stars\""));
}

TEST(Taste, LearnsFromRatingsWithNoText) {
  const Snapshot bare = Edited(Sample(), [](Review& review) { return review.text = {}, true; });
  v1::EvaluateRequest request;
  request.set_task(v1::TASTE);
  EXPECT_GT(Figure(Ok(Evaluate(Plugins(), request, bare)), "default", "auc"), 0.6);
}

TEST(Recommender, ListsEveryOpenRestaurantThatTheUserHasNotReviewed) {
  std::set<std::string> wanted;
  for (const uint32_t i : RestaurantsIn(Sample())) {
    const bool reviewed =
        std::ranges::count(Sample().ReviewsOf(i), SomeReview().user_id, &Review::user_id) > 0;
    if (!reviewed && !Sample().businesses()[i].closed_for_good())
      wanted.insert(Sample().businesses()[i].business_id());
  }
  const v1::RecommendResponse answer = Ok(Ask(SomeReview().user_id, 10000));
  std::set<std::string> listed;
  for (const v1::Recommendation& each : answer.recommendations()) listed.insert(each.business_id());
  EXPECT_EQ(listed, wanted);
  EXPECT_EQ(answer.basis(), v1::RecommendResponse::PERSONAL);
  EXPECT_TRUE(
      std::ranges::is_sorted(answer.recommendations(), std::greater(), &v1::Recommendation::score));
}

TEST(Recommender, ScoresGivenCandidatesAsInTheCatalogue) {
  const v1::Recommendation top = Ok(Ask(SomeReview().user_id, 1)).recommendations(0);
  const std::string reviewed(SomeReview().business_id);
  const v1::RecommendResponse answer =
      Ok(Ask(SomeReview().user_id, 0, {reviewed, top.business_id(), reviewed}));
  ASSERT_EQ(answer.recommendations_size(), 2);
  const auto found = std::ranges::find(answer.recommendations(), top.business_id(),
                                       &v1::Recommendation::business_id);
  EXPECT_EQ(found->DebugString(), top.DebugString());
  EXPECT_THAT(Ask("", 0, {"nowhere"}), Fails(kNotFound, "nowhere"));
  EXPECT_THAT(Ask("", -1), Fails(kInvalidArgument, "limit"));
}

TEST(Recommender, SaysWhenItFallsBackToPopularity) {
  const v1::RecommendResponse answer = Ok(Ask("a stranger", 0));
  EXPECT_EQ(answer.basis(), v1::RecommendResponse::POPULARITY);
  EXPECT_EQ(answer.recommendations_size(), 10);
}

TEST(Recommender, KnowsRestaurantsAndUsersNewerThanTheModel) {
  Snapshot::Builder builder;
  v1::Business opened;
  opened.set_business_id("just opened");
  builder.Add(opened);
  builder.Add(Review{.key = "new",
                     .business_id = "just opened",
                     .user_id = "newcomer",
                     .text = "Fine tacos.",
                     .stars = 5});
  for (const v1::Business& business : Sample().businesses()) builder.Add(business);
  const v1::RecommendResponse answer =
      Ok(Ask("newcomer", 0, {"just opened"}, std::move(builder).Build()));
  EXPECT_EQ(answer.rating_count(), 1);
  EXPECT_EQ(answer.recommendations(0).business_id(), "just opened");
}

TEST(Histories, TheLatestStarsCount) {
  Snapshot::Builder builder;
  v1::Business business;
  business.set_business_id("b");
  builder.Add(business);
  builder.Add(
      Review{.key = "1", .business_id = "b", .user_id = "u", .stars = 2, .unix_seconds = 20});
  builder.Add(
      Review{.key = "2", .business_id = "b", .user_id = "u", .stars = 5, .unix_seconds = 10});
  builder.Add(Review{.key = "3", .business_id = "b", .user_id = "u", .unix_seconds = 30});
  const Snapshot snapshot = std::move(builder).Build();
  const Histories histories = Histories::Of(snapshot, {0});
  ASSERT_EQ(histories.ratings.size(), 1);
  EXPECT_EQ(histories.ratings[0].stars, 2);
  EXPECT_EQ(histories.reviews[0], Histories::kSeveral);
}

TEST(Best, AgreesWithAStableSort) {
  std::mt19937 random(10);
  for (size_t count = 0; count < 60; ++count) {
    std::vector<float> values(50);
    for (float& value : values) value = random() % 8 == 0 ? -INFINITY : random() % 12;
    std::vector<uint32_t> wanted(values.size());
    std::iota(wanted.begin(), wanted.end(), 0);
    std::erase_if(wanted, [&](uint32_t i) { return values[i] == -INFINITY; });
    std::ranges::stable_sort(wanted, std::greater(), [&](uint32_t i) { return values[i]; });
    wanted.resize(std::min(count, wanted.size()));
    EXPECT_EQ(Best(values, count), wanted);
  }
}

}  // namespace
}  // namespace maitre
