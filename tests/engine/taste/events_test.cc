// What the default model of tastes makes of events and of time.
#include <tbb/task_arena.h>

#include <map>
#include <random>

#include "engine/learning.h"
#include "engine/presets.h"
#include "engine/taste/serving/recommender.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using ::testing::Contains;
using ::testing::Not;
using Ids = std::vector<std::string>;
using Kind = v1::Event::Kind;

constexpr int64_t kDay = 86400;
constexpr int64_t kYear9000 = 221'845'392'000;

// The sample's businesses, with what `add` makes of each of its reviews.
Snapshot Remade(const std::function<void(const Review&, Snapshot::Builder&)>& add) {
  Snapshot::Builder builder;
  for (const v1::Business& business : Sample().businesses()) builder.Add(business);
  for (const Review& review : Sample().reviews()) add(review, builder);
  return std::move(builder).Build();
}

Event AsEvent(const Review& review, Kind kind) {
  return {review.key, review.business_id, review.user_id, kind, review.unix_seconds};
}

const Snapshot& Reviews() {
  static const Snapshot data = Remade([](const Review& review, auto& out) { out.Add(review); });
  return data;
}

absl::StatusOr<TrainedModel> TrainOn(const Snapshot& data) {
  v1::TrainRequest request;
  request.set_task(v1::TASTE);
  return Train(Plugins(), request, data);
}

std::unique_ptr<const Recommender> Serve(const Snapshot& data) {
  return Ok(Recommender::Load(Plugins(), Ok(TrainOn(data)).artifact, data));
}

// It has never seen an event.
const Recommender& OfReviews() {
  static const std::unique_ptr<const Recommender> served = Serve(Reviews());
  return *served;
}

v1::RecommendResponse Ask(const Recommender& served, absl::string_view user, int limit = 10) {
  v1::RecommendRequest request;
  request.set_user_id(std::string(user));
  request.set_limit(limit);
  return Ok(served.Recommend(request));
}

Ids IdsIn(const v1::RecommendResponse& list) {
  Ids ids;
  for (const v1::Recommendation& each : list.recommendations()) ids.push_back(each.business_id());
  return ids;
}

int64_t Newest() {
  return *std::ranges::max(Reviews().reviews(), {}, &Review::unix_seconds).unix_seconds;
}

// The recommender of reviews, after an event at one restaurant by each of these users.
std::unique_ptr<const Recommender> After(const std::string& id, Kind kind, const Ids& users,
                                         int64_t at = Newest()) {
  Snapshot::Builder builder;
  const size_t position = Reviews().Find(id).value();
  builder.Add(Reviews().businesses()[position]);
  for (const Review& review : Reviews().ReviewsOf(position)) builder.Add(review);
  for (const std::string& user : users) builder.Add(Event{user, id, user, kind, at});
  return Ok(OfReviews().Updated(std::move(builder).Build()));
}

TEST(Events, OneOfAKindNeverSeenMakesAListPersonal) {
  const v1::RecommendResponse before = Ask(OfReviews(), "ann", 40);
  const v1::Recommendation& place = before.recommendations(39);
  for (const Kind kind : {v1::Event::VIEW, v1::Event::CLICK, v1::Event::SAVE, v1::Event::ORDER,
                          v1::Event::BOOKING, v1::Event::VISIT}) {
    const auto served = After(place.business_id(), kind, {"ann"});
    const v1::RecommendResponse after = Ask(*served, "ann");
    EXPECT_EQ(after.basis(), v1::RecommendResponse::PERSONAL);
    EXPECT_EQ(after.event_count(), 1);
    EXPECT_EQ(after.rating_count(), 0);
    EXPECT_GE(std::ranges::count(after.recommendations(), place.city(), &v1::Recommendation::city),
              7);
    EXPECT_EQ(std::ranges::count(IdsIn(Ask(*served, "ann", 10000)), place.business_id()),
              kind <= v1::Event::SAVE);
  }
}

TEST(Events, AClickIsNoRating) {
  const Ids ids = IdsIn(Ask(OfReviews(), "ann"));
  v1::RecommendRequest request;
  request.set_user_id("ann");
  request.add_candidate_ids(ids[1]);
  EXPECT_EQ(Ok(After(ids[0], v1::Event::CLICK, {"ann"})->Recommend(request))
                .recommendations(0)
                .like_probability(),
            Ok(OfReviews().Recommend(request)).recommendations(0).like_probability());
}

TEST(Events, ADismissalRemovesOnePlaceForOnePerson) {
  Ids ids = IdsIn(Ask(OfReviews(), "ann", 11));
  const auto served = After(ids[0], v1::Event::DISMISSAL, {"ann"});
  EXPECT_EQ(IdsIn(Ask(*served, "bob", 11)), ids);
  ids.erase(ids.begin());
  EXPECT_EQ(IdsIn(Ask(*served, "ann")), ids);
}

Ids Strangers(int count) {
  Ids crowd;
  for (int i = 0; i < count; ++i) crowd.push_back(absl::StrCat("guest ", i));
  return crowd;
}

TEST(Events, LateDismissalsByStrangersChangeNobodysList) {
  const v1::RecommendResponse before = Ask(OfReviews(), "ann", 10000);
  const auto served = After(before.recommendations(0).business_id(), v1::Event::DISMISSAL,
                            Strangers(5000), Newest() + 4000 * kDay);
  const v1::RecommendResponse after = Ask(*served, "ann", 10000);
  ASSERT_EQ(IdsIn(after), IdsIn(before));
  for (int i = 0; i < after.recommendations_size(); ++i)
    ASSERT_EQ(after.recommendations(i).score(), before.recommendations(i).score());
}

TEST(Events, ChangeNoChanceOfLiking) {
  const auto chances = [](const Recommender& served) {
    const v1::RecommendResponse list = Ask(served, "ann", 10000);
    std::map<std::string, double> by_id;
    for (const v1::Recommendation& each : list.recommendations())
      by_id[each.business_id()] = each.like_probability();
    return by_id;
  };
  const auto before = chances(OfReviews());
  for (const Kind kind : {v1::Event::VIEW, v1::Event::ORDER}) {
    const auto served = After(before.begin()->first, kind, Strangers(1000), Newest() + 4000 * kDay);
    EXPECT_TRUE(chances(*served) == before);
  }
}

TEST(Events, LikesAloneGiveListsAndNoChancesToo) {
  const auto served = Serve(Remade([](const Review& review, auto& out) {
    if (review.stars >= kLikeStars) out.Add(review);
  }));
  const v1::RecommendResponse list = Ask(*served, "ann");
  EXPECT_TRUE(list.no_like_probability());
  EXPECT_EQ(list.recommendations_size(), 10);
}

TEST(Events, AloneTheyGiveListsAndNoChances) {
  for (const Kind kind : {v1::Event::VISIT, v1::Event::VIEW}) {
    const auto served =
        Serve(Remade([&](const Review& review, auto& out) { out.Add(AsEvent(review, kind)); }));
    const absl::string_view user = Reviews().ReviewsOf(RestaurantsIn(Reviews())[1])[0].user_id;
    const v1::RecommendResponse list = Ask(*served, user);
    EXPECT_TRUE(list.no_like_probability());
    EXPECT_EQ(list.basis(), v1::RecommendResponse::PERSONAL);
    ASSERT_EQ(list.recommendations_size(), 10);
    for (const v1::Recommendation& each : list.recommendations())
      EXPECT_EQ(each.like_probability(), 0);
    EXPECT_NE(IdsIn(list), IdsIn(Ask(*served, "a stranger")));
    v1::RecommendRequest request;
    request.set_min_like_probability(0.5);
    EXPECT_THAT(served->Recommend(request),
                Fails(absl::StatusCode::kFailedPrecondition, "no chance of liking"));
  }
  EXPECT_FALSE(Ask(OfReviews(), "ann").no_like_probability());
}

TEST(Events, AFewWithNoDatesTrainAndFewerAreRefused) {
  const auto first = [](int most, Kind kind) {
    return Remade([=, count = 0](Review review, auto& out) mutable {
      review.unix_seconds = {};
      if (++count % 50 == 0 && count / 50 <= most) out.Add(AsEvent(review, kind));
    });
  };
  EXPECT_EQ(Ask(*Serve(first(60, v1::Event::CLICK)), "ann").recommendations_size(), 10);
  EXPECT_THAT(TrainOn(first(10, v1::Event::CLICK)),
              Fails(absl::StatusCode::kFailedPrecondition, "30 events"));
  EXPECT_FALSE(TrainOn(first(100, v1::Event::DISMISSAL)).ok());
}

// Half of the reviews stay. The others become events of the kind `telling`, each beside one of the
// kind `idle` at a restaurant drawn at random.
Snapshot WithNoise(Kind telling, Kind idle) {
  return Remade([=, random = std::mt19937(1)](const Review& review, auto& out) mutable {
    if (random() % 2 == 0) return out.Add(review);
    out.Add(AsEvent(review, telling));
    const std::string key = absl::StrCat(review.key, " idle");
    out.Add(Event{key, Sample().businesses()[random() % Sample().businesses().size()].business_id(),
                  review.user_id, idle, review.unix_seconds});
  });
}

TEST(Events, TheModelLearnsWhichKindTells) {
  for (const auto& [telling, idle] : {std::pair(v1::Event::VIEW, v1::Event::CLICK),
                                      std::pair(v1::Event::CLICK, v1::Event::VIEW)}) {
    TasteModel model(Ok(RecipeOf(Plugins(), v1::TASTE, {})));
    Ok(model.Fit(WithNoise(telling, idle), {}, {.parallel = true}));
    const auto& weights = model.kind_weights().by_kind;
    EXPECT_GT(weights[telling], 0.5);
    EXPECT_LT(weights[idle], 0.1);
    EXPECT_GT(weights[idle], 0);
    EXPECT_EQ(weights[MAITRE_ORDER], KindWeights().by_kind[MAITRE_ORDER]);
  }
}

TEST(Events, OneThreadTrainsTheSameModel) {
  const Snapshot data = WithNoise(v1::Event::SAVE, v1::Event::DISMISSAL);
  EXPECT_TRUE(tbb::task_arena(1).execute([&] { return Ok(TrainOn(data)).artifact; }) ==
              Ok(TrainOn(data)).artifact);
}

TEST(Events, OldRatingsAndNewVisitsTeachBothQuestions) {
  const int64_t since = Newest() - 900 * kDay;
  const auto served = Serve(Remade([&](const Review& review, auto& out) {
    if (review.unix_seconds < since) return out.Add(review);
    out.Add(AsEvent(review, v1::Event::VISIT));
  }));
  const v1::RecommendResponse all = Ask(*served, "ann", 10000);
  EXPECT_FALSE(all.no_like_probability());
  const auto [least, most] =
      std::ranges::minmax(all.recommendations(), {}, &v1::Recommendation::like_probability);
  EXPECT_GT(most.like_probability(), least.like_probability() + 0.3);
}

TEST(Time, ARushOfVisitsLiftsAPlaceWithNoTraining) {
  const std::string quiet = IdsIn(Ask(OfReviews(), "ann", 300)).back();
  const Ids crowd = Strangers(400);
  EXPECT_THAT(IdsIn(Ask(*After(quiet, v1::Event::VISIT, crowd), "ann", 30)), Contains(quiet));
  EXPECT_THAT(IdsIn(Ask(*After(quiet, v1::Event::DISMISSAL, crowd), "ann", 200)),
              Not(Contains(quiet)));
}

TEST(Time, AFarDateCountsAsToday) {
  const std::string id = IdsIn(Ask(OfReviews(), "ann", 300)).back();
  const v1::RecommendResponse far = Ask(*After(id, v1::Event::VISIT, {"bob"}, kYear9000), "ann");
  const v1::RecommendResponse today = Ask(*After(id, v1::Event::VISIT, {"bob"}), "ann");
  for (int i = 0; i < far.recommendations_size(); ++i)
    EXPECT_NEAR(far.recommendations(i).score(), today.recommendations(i).score(), 0.01);
}

TEST(Time, UpdatesThatMoveTheClockEqualAFreshLoad) {
  const std::string artifact = Ok(TrainOn(Reviews())).artifact;
  auto served = Ok(Recommender::Load(Plugins(), artifact, Reviews()));
  const std::vector<uint32_t> restaurants = RestaurantsIn(Reviews());
  std::mt19937 random(2);
  Snapshot::Builder whole;
  for (const v1::Business& business : Reviews().businesses()) whole.Add(business);
  for (const Review& review : Reviews().reviews()) whole.Add(review);
  const int64_t newest = Newest();
  for (int round = 0; round < 12; ++round) {
    const v1::Business& business = Reviews().businesses()[restaurants[round]];
    Snapshot::Builder change;
    change.Add(business);
    for (const Review& review : Reviews().ReviewsOf(restaurants[round])) change.Add(review);
    for (int i = 0; i < 20; ++i) {
      const std::string key = absl::StrCat(round, " ", i);
      const std::string user = absl::StrCat("guest ", random() % 30);
      const Event event = {key, business.business_id(), user, static_cast<Kind>(1 + random() % 7),
                           newest + round / 2 * 3 * kDay};
      change.Add(event);
      whole.Add(event);
    }
    served = Ok(served->Updated(std::move(change).Build()));
  }
  const auto fresh = Ok(Recommender::Load(Plugins(), artifact, std::move(whole).Build()));
  EXPECT_EQ(Ask(*served, "guest 1", 10000).DebugString(),
            Ask(*fresh, "guest 1", 10000).DebugString());
}

}  // namespace
}  // namespace maitre
