#include <tbb/task_arena.h>

#include <map>
#include <numeric>
#include <random>

#include "engine/learning.h"
#include "engine/presets.h"
#include "engine/records/sha256.h"
#include "engine/taste/taste_model.h"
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

v1::Evaluation Evaluated(const Snapshot& snapshot) {
  v1::EvaluateRequest request;
  request.set_task(v1::TASTE);
  request.mutable_protocol()->mutable_taste()->set_at_random(true);
  return Ok(Evaluate(Plugins(), request, snapshot));
}

const v1::Evaluation& OnTheSample() {
  static const v1::Evaluation evaluation = Evaluated(Sample());
  return evaluation;
}

// The documented split, worked out apart from the engine's.
bool IsTestReview(const Review& review) {
  static const auto counts = [] {
    std::map<std::string, int> found;
    for (const uint32_t restaurant : RestaurantsIn(Sample())) {
      for (const Review& each : Sample().ReviewsOf(restaurant)) {
        ++found[std::string(each.user_id)];
        ++found[absl::StrCat(each.user_id, "|", each.business_id)];
      }
    }
    return found;
  }();
  const std::string pair = absl::StrCat(review.user_id, "|", review.business_id);
  return counts.contains(pair) && counts.at(pair) == 1 &&
         counts.at(std::string(review.user_id)) >= 20 && Sha256::Of(pair)[3] % 4 == 0;
}

// Changes all that a review says, but for whether it is a like.
void Garble(Review& review) {
  review.text = "Sushi, tacos and a terrible, wonderful waiter.";
  review.unix_seconds = 1'000'000'000;
  if (review.stars) review.stars = *review.stars >= kLikeStars ? 4.5F : 1.5F;
}

std::vector<std::string> Figures(const v1::Evaluation& evaluation) {
  std::vector<std::string> figures;
  for (const v1::Measurement& row : evaluation.measurements())
    figures.push_back(row.ShortDebugString());
  return figures;
}

TEST(Taste, LearnsThePlantedTastes) {
  const v1::Evaluation& result = OnTheSample();
  EXPECT_GT(Figure(result, "default", "user_auc"),
            Figure(result, "user and restaurant bias", "user_auc") + 0.02);
  EXPECT_GT(Figure(result, "user and restaurant bias", "auc"),
            Figure(result, "restaurant's mean", "auc"));
  EXPECT_LT(Figure(result, "default", "log_loss"), Figure(result, "always like", "log_loss"));
  EXPECT_GT(Figure(result, "default", "recall_at_20"),
            1.5 * Figure(result, "popularity", "recall_at_20"));
  const double newcomer = Figure(result, "default", "recall_at_20", "three reviews");
  EXPECT_GT(newcomer, Figure(result, "popularity", "recall_at_20", "three reviews"));
  EXPECT_LT(newcomer, Figure(result, "default", "recall_at_20"));
}

TEST(Taste, NoTestReviewReachesAnyCandidateOrBaseline) {
  const auto garbled = [](bool test_part) {
    return Figures(Evaluated(Edited(Sample(), [&, count = 0](Review& review) mutable {
      if (IsTestReview(review) == test_part && (test_part || ++count % 100 == 0)) Garble(review);
      return true;
    })));
  };
  EXPECT_EQ(garbled(true), Figures(OnTheSample()));
  EXPECT_NE(garbled(false), Figures(OnTheSample()));

  // With every test label turned over and no prediction moved, each AUC is mirrored.
  const v1::Evaluation mirrored = Evaluated(Edited(Sample(), [](Review& review) {
    if (IsTestReview(review)) review.stars = review.stars >= kLikeStars ? 1 : 5;
    return true;
  }));
  for (const char* candidate : {"default", "user and restaurant bias", "restaurant's mean"}) {
    EXPECT_NEAR(Figure(mirrored, candidate, "auc"), 1 - Figure(OnTheSample(), candidate, "auc"),
                1e-9);
  }
}

TEST(Taste, LearnsFromThumbsWithNoTextOrDates) {
  const v1::Evaluation result = Evaluated(Edited(Sample(), [](Review& review) {
    review = {review.key, review.business_id, review.user_id, "",
              review.stars >= kLikeStars ? 5 : 1};
    return true;
  }));
  EXPECT_GT(Figure(result, "default", "auc"), Figure(result, "restaurant's mean", "auc"));
  EXPECT_GT(Figure(result, "default", "recall_at_20"),
            1.5 * Figure(result, "popularity", "recall_at_20"));
}

TEST(Taste, LearnsFromTextWithFewStars) {
  const v1::Evaluation result = Evaluated(Edited(Sample(), [count = 0](Review& review) mutable {
    if (!IsTestReview(review) && ++count % 20 != 0) review.stars = {};
    return true;
  }));
  // The baseline reads no text.
  EXPECT_GT(Figure(result, "default", "auc"),
            Figure(result, "user and restaurant bias", "auc") + 0.05);
}

TEST(Taste, ChancesFitPeopleWithFewRatings) {
  // People with one or two reviews are made far easier to please than the rest.
  std::map<absl::string_view, int> written;
  for (const Review& review : Sample().reviews()) ++written[review.user_id];
  const Snapshot data = Edited(Sample(), [&, count = 0](Review& review) mutable {
    if (written[review.user_id] <= 2 && ++count % 2 == 0) review.stars = 5;
    return true;
  });
  const Histories all = Histories::Of(data, RestaurantsIn(data));
  std::vector<bool> hidden(data.reviews().size());
  std::vector<uint32_t> users;
  for (uint32_t user = 0; user < all.users.size(); user += 4) {
    const uint32_t review = all.reviews[all.users[user].first];
    if (written[all.users[user].id] > 2 || review == Histories::kNoSingleReview) continue;
    hidden[review] = true;
    users.push_back(user);
  }
  TasteModel model(Ok(RecipeOf(Plugins(), v1::TASTE, {})));
  Ok(model.Fit(data, hidden, {.parallel = true}));
  double gap = 0;
  for (const uint32_t user : users) {
    const MaitreRating& held = all.RatingsOf(user).front();
    const History rest = model.HistoryOf(all.ActionsOf(user).subspan(1), model.catalogue());
    const Scores scores = Ok(model.Score(rest, model.catalogue()));
    gap += (scores.like[held.restaurant] - Likes(held)) / users.size();
  }
  ASSERT_GT(users.size(), 500);
  EXPECT_NEAR(gap, 0, 0.04);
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
              Ok(TrainTaste(Sample())).artifact);
}

TEST(Taste, TrainingNamesTheMissingField) {
  Snapshot::Builder no_businesses;
  for (const Review& review : Sample().reviews()) no_businesses.Add(review);
  EXPECT_THAT(TrainTaste(std::move(no_businesses).Build()),
              Fails(kFailedPrecondition, "import both the businesses"));
  EXPECT_THAT(
      TrainTaste(Edited(Sample(), [](Review& review) { return review.user_id = {}, true; })),
      Fails(kFailedPrecondition, "\"user_id\""));
  EXPECT_THAT(TrainTaste(Edited(Sample(), [](Review& review) { return review.stars = {}, true; })),
              Fails(kFailedPrecondition, "\"stars\""));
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
  builder.Add(Review{.key = "4",
                     .business_id = "b",
                     .user_id = "u",
                     .stars = 3,
                     .unix_seconds = 20,
                     .arrival = -1});
  builder.Add(Review{.key = "3", .business_id = "b", .user_id = "u", .unix_seconds = 30});
  const Snapshot snapshot = std::move(builder).Build();
  const Histories histories = Histories::Of(snapshot, {0});
  ASSERT_EQ(histories.ratings.size(), 1);
  EXPECT_EQ(histories.ratings[0].stars, 2);
  EXPECT_EQ(histories.reviews[0], Histories::kNoSingleReview);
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
