#include "engine/taste/serving/recommender.h"

#include <map>
#include <set>

#include "absl/strings/str_split.h"
#include "engine/learning.h"
#include "google/protobuf/text_format.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using enum absl::StatusCode;
using Ids = std::vector<std::string>;

std::string TrainedOn(const Snapshot& snapshot) {
  v1::TrainRequest request;
  request.set_task(v1::TASTE);
  return Ok(Train(Plugins(), request, snapshot)).artifact;
}

std::unique_ptr<const Recommender> Load(const Snapshot& snapshot) {
  static const std::string artifact = TrainedOn(Sample());
  return Ok(Recommender::Load(Plugins(), artifact, snapshot));
}

const Recommender& Served() {
  static const std::unique_ptr<const Recommender> recommender = Load(Sample());
  return *recommender;
}

// The sample's heaviest user.
const std::string& Regular() {
  static const std::string id = [] {
    std::map<absl::string_view, int> counts;
    for (const Review& review : Sample().reviews()) ++counts[review.user_id];
    return std::string(
        std::ranges::max_element(counts, {}, [](auto each) { return each.second; })->first);
  }();
  return id;
}

v1::RecommendRequest Request(const std::string& text, const std::string& user = Regular()) {
  v1::RecommendRequest request;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &request)) << text;
  request.set_user_id(user);
  return request;
}

absl::StatusOr<v1::RecommendResponse> Ask(const std::string& text,
                                          const std::string& user = Regular()) {
  return Served().Recommend(Request(text, user));
}

// The ids in a list, up to `most` of those that `keep` picks.
Ids IdsIn(const v1::RecommendResponse& list, size_t most = SIZE_MAX,
          const std::function<bool(const v1::Recommendation&)>& keep = {}) {
  Ids ids;
  for (const v1::Recommendation& each : list.recommendations()) {
    if (ids.size() < most && (!keep || keep(each))) ids.push_back(each.business_id());
  }
  return ids;
}

const v1::Business& Stored(const std::string& id) {
  return Sample().businesses()[Sample().Find(id).value()];
}

bool Reviewed(const std::string& id, float least_stars = 0) {
  return std::ranges::any_of(Sample().ReviewsOf(Sample().Find(id).value()),
                             [&](const Review& review) {
                               return review.user_id == Regular() && review.stars >= least_stars;
                             });
}

TEST(Recommender, ListsEveryOpenRestaurantThatTheUserHasNotReviewed) {
  Ids wanted;
  for (const uint32_t i : RestaurantsIn(Sample())) {
    const v1::Business& business = Sample().businesses()[i];
    if (!Reviewed(business.business_id()) && !business.closed_for_good())
      wanted.push_back(business.business_id());
  }
  const v1::RecommendResponse answer = Ok(Ask("limit: 10000"));
  EXPECT_THAT(IdsIn(answer), testing::UnorderedElementsAreArray(wanted));
  EXPECT_EQ(answer.basis(), v1::RecommendResponse::PERSONAL);
  EXPECT_TRUE(
      std::ranges::is_sorted(answer.recommendations(), std::greater(), &v1::Recommendation::score));
}

TEST(Recommender, ScoresGivenCandidatesAsInTheCatalogue) {
  const v1::Recommendation top = Ok(Ask("limit: 1")).recommendations(0);
  v1::RecommendRequest request = Request("");
  for (const uint32_t i : RestaurantsIn(Sample()))
    request.add_candidate_ids(Sample().businesses()[i].business_id());
  request.add_candidate_ids(top.business_id());
  const v1::RecommendResponse answer = Ok(Served().Recommend(request));
  ASSERT_EQ(answer.recommendations_size(), request.candidate_ids_size() - 1);
  const auto found = std::ranges::find(answer.recommendations(), top.business_id(),
                                       &v1::Recommendation::business_id);
  EXPECT_NEAR(found->like_probability(), top.like_probability(), 1e-6);
  EXPECT_NEAR(found->score(), top.score(), 1e-5);
}

TEST(Recommender, RefusesBadRequests) {
  const std::string review = "reviews { business_id: '" + IdsIn(Ok(Ask("")))[0] + "' ";
  EXPECT_THAT(Ask("candidate_ids: 'nowhere'"), Fails(kNotFound, "nowhere"));
  EXPECT_THAT(Ask("reviews { business_id: 'nowhere' stars: 5 }"), Fails(kNotFound, "nowhere"));
  EXPECT_THAT(Ask(review + "stars: 0 }"), Fails(kInvalidArgument, "reviews[0]: stars"));
  EXPECT_THAT(Ask(review + "}"), Fails(kInvalidArgument, "text, stars or both"));
  EXPECT_THAT(Ask(review + "text: '  ' }"), Fails(kInvalidArgument, "text, stars or both"));
  EXPECT_THAT(Ask("limit: -1"), Fails(kInvalidArgument, "limit"));
  EXPECT_THAT(Ask("limit: 101 reasons: true"), Fails(kInvalidArgument, "with reasons"));
  EXPECT_THAT(Ask("min_like_probability: 70"), Fails(kInvalidArgument, "from 0 to 1"));
}

TEST(Recommender, AFilteredListIsTheWholeListFiltered) {
  const v1::RecommendResponse whole = Ok(Ask("limit: 10000"));
  const v1::Recommendation& top = whole.recommendations(0);
  std::set<std::string> names;
  const std::vector<std::pair<std::string, std::function<bool(const v1::Recommendation&)>>> cases =
      {{"min_like_probability: 0.7", [](auto each) { return each.like_probability() >= 0.7F; }},
       {"filter { city: '" + top.city() + "' }",
        [&](auto each) { return each.city() == top.city(); }},
       {"filter { excluded_ids: ['nowhere', '" + top.business_id() + "'] }",
        [&](auto each) { return each.business_id() != top.business_id(); }},
       {"filter { one_per_chain: true }",
        [&](auto each) { return names.insert(each.name()).second; }}};
  for (const auto& [text, keep] : cases) {
    const Ids wanted = IdsIn(whole, 200, keep);
    EXPECT_EQ(IdsIn(Ok(Ask("limit: 200 " + text))), wanted) << text;
    EXPECT_NE(wanted, IdsIn(whole, 200)) << text;
  }
}

TEST(Recommender, InfersOnlyTheHoursThatItNeedsAndMarksThem) {
  const v1::RecommendRequest request =
      Request("limit: 30 filter { open_at_local_time { day: FRIDAY clock: '19:00' } }");
  EXPECT_FALSE(Served().IsQuick(request));
  const v1::RecommendResponse listed = Ok(Served().Recommend(request));
  std::map<std::string, bool> open;
  const auto every_other_is_open = [&](absl::Span<const std::string> ids) {
    std::vector<Intervals> hours;
    for (const std::string& id : ids) {
      Week week;
      week.set_open(4 * 24 + 19, open.emplace(id, open.size() % 2 == 0).first->second);
      hours.push_back(week.ToIntervals());
    }
    return hours;
  };
  const v1::RecommendResponse both =
      Ok(Served().Recommend(request, {.infer_hours = every_other_is_open}));
  EXPECT_FALSE(both.has_unjudged());
  EXPECT_LT(open.size(), listed.unjudged().no_hours());
  EXPECT_EQ(both.recommendations_size(), 30);
  EXPECT_NE(IdsIn(both), IdsIn(listed));
  for (const v1::Recommendation& each : both.recommendations()) {
    const bool unlisted = Stored(each.business_id()).hours().empty();
    EXPECT_EQ(each.hours(), unlisted ? v1::Recommendation::INFERRED : v1::Recommendation::LISTED);
    EXPECT_TRUE(!unlisted || open.at(each.business_id()));
  }
}

TEST(Recommender, AStrangerWithAUsersReviewsGetsThatUsersList) {
  EXPECT_EQ(Ok(Ask("", "a stranger")).basis(), v1::RecommendResponse::POPULARITY);
  v1::RecommendRequest request = Request("", "a stranger");
  for (const uint32_t i : RestaurantsIn(Sample())) {
    for (const Review& review : Sample().ReviewsOf(i)) {
      if (review.user_id != Regular()) continue;
      v1::Review& given = *request.add_reviews();
      given.set_business_id(std::string(review.business_id));
      given.set_stars(review.stars.value());
      given.mutable_date()->set_seconds(review.unix_seconds.value());
    }
  }
  EXPECT_EQ(IdsIn(Ok(Served().Recommend(request))), IdsIn(Ok(Ask(""))));
}

TEST(Recommender, ReadsStarsFromTheTextOfReviewsInTheRequest) {
  const Ids ids = IdsIn(Ok(Ask("limit: 11")));
  // For someone whose ten reviews have the text of reviews with these stars.
  const auto chance = [&](float stars) {
    v1::RecommendRequest request = Request("candidate_ids: '" + ids[10] + "'", "");
    for (const Review& review : Sample().reviews()) {
      if (review.stars != stars || request.reviews_size() == 10) continue;
      v1::Review& given = *request.add_reviews();
      given.set_business_id(ids[request.reviews_size() - 1]);
      given.set_text(std::string(review.text));
    }
    return Ok(Served().Recommend(request)).recommendations(0).like_probability();
  };
  EXPECT_GT(chance(5), chance(1) + 0.1);
}

TEST(Recommender, ReasonsAreTrue) {
  const auto load = [](absl::Span<const std::string>) {
    return Edited(Sample(), [](Review&) { return true; });
  };
  const v1::RecommendResponse answer =
      Ok(Served().Recommend(Request("reasons: true"), {.load_reviews = load}));
  EXPECT_EQ(IdsIn(answer), IdsIn(Ok(Ask(""))));
  for (const v1::Recommendation& each : answer.recommendations()) {
    const v1::Reasons& reasons = each.reasons();
    EXPECT_FALSE(reasons.similar().empty() || reasons.shared_words().empty() ||
                 reasons.quote().empty());
    for (const v1::Reasons::Similar& similar : reasons.similar())
      EXPECT_TRUE(Reviewed(similar.business_id(), kLikeStars));
    const Ids label = absl::StrSplit(Folded(each.name() + " " + each.city()), ' ');
    EXPECT_THAT(reasons.shared_words(), testing::Each(testing::Not(testing::AnyOfArray(label))));
    const auto reviews = Sample().ReviewsOf(Sample().Find(each.business_id()).value());
    const auto quoted = std::ranges::find(reviews, reasons.quote_review_id(), &Review::key);
    ASSERT_NE(quoted, reviews.end());
    EXPECT_THAT(std::string(quoted->text), testing::HasSubstr(reasons.quote()));
  }
}

// The sample, or just the part that changes, after a closure, a review that is taken back, and the
// opening of two restaurants that differ only in their stars.
Snapshot Changed(const std::string& closing, const std::string& twin, bool whole) {
  Snapshot::Builder builder;
  bool taken_back = false;
  for (size_t i = 0; i < Sample().businesses().size(); ++i) {
    v1::Business business = Sample().businesses()[i];
    const std::string id = business.business_id();
    const bool loses = Reviewed(id) && !std::exchange(taken_back, true);
    if (id == twin) {
      for (const auto& [copy, stars] : {std::pair("loved", 5), {"loathed", 1}}) {
        v1::Business opened = business;
        opened.set_business_id(copy);
        builder.Add(opened);
        for (const Review& review : Sample().ReviewsOf(i))
          builder.Add(Review{absl::StrCat(copy, review.key), copy, "", review.text, stars});
      }
    }
    if (!whole && id != closing && !loses) continue;
    if (id == closing) business.set_closed_for_good(true);
    builder.Add(business);
    for (const Review& review : Sample().ReviewsOf(i)) {
      if (!loses || review.user_id != Regular()) builder.Add(review);
    }
  }
  return std::move(builder).Build();
}

TEST(Recommender, AnUpdateEqualsAFreshLoad) {
  const v1::RecommendRequest request = Request("limit: 10000");
  const v1::RecommendResponse before = Ok(Served().Recommend(request));
  const Ids top = IdsIn(before, 2);
  const v1::RecommendResponse after =
      Ok(Ok(Served().Updated(Changed(top[0], top[1], false)))->Recommend(request));
  EXPECT_EQ(after.DebugString(),
            Ok(Load(Changed(top[0], top[1], true))->Recommend(request)).DebugString());

  EXPECT_EQ(after.rating_count(), before.rating_count() - 1);
  const Ids ids = IdsIn(after);
  const auto place = [&](const std::string& id) {
    return std::ranges::find(ids, id) - ids.begin();
  };
  EXPECT_EQ(place(top[0]), ids.size());
  EXPECT_LT(place("loved"), ids.size() / 5);
  EXPECT_GT(after.recommendations(place("loved")).like_probability(),
            after.recommendations(place("loathed")).like_probability() + 0.1);
}

// A restaurant with the record of `like`, and nothing but 300 ratings of these stars.
Snapshot Rated(const std::string& id, const std::string& like, float stars) {
  Snapshot::Builder builder;
  v1::Business business = Stored(like);
  business.set_business_id(id);
  builder.Add(business);
  for (int i = 0; i < 300; ++i) builder.Add(Review{absl::StrCat(id, i), id, "", "", stars});
  return std::move(builder).Build();
}

TEST(Recommender, PopularityGoesByTheNewestLikes) {
  const Ids before = IdsIn(Ok(Ask("", "a stranger")));
  const auto after = [&](float stars) {
    return IdsIn(Ok(Ok(Served().Updated(Rated(before[5], before[5], stars)))
                        ->Recommend(Request("", "a stranger"))));
  };
  EXPECT_THAT(after(1), testing::Not(testing::Contains(before[5])));
  EXPECT_EQ(after(5)[0], before[5]);
}

TEST(Recommender, ARestaurantWithNoRatingsAtTrainingLearnsLikeANewOne) {
  const std::string id = IdsIn(Ok(Ask("")))[0];
  const Snapshot without =
      Edited(Sample(), [&](Review& review) { return review.business_id != id; });
  auto served = Ok(Recommender::Load(Plugins(), TrainedOn(without), without));
  for (const std::string& each : {id, std::string("twin")})
    served = Ok(served->Updated(Rated(each, id, 1)));
  const v1::RecommendResponse both =
      Ok(served->Recommend(Request("candidate_ids: ['twin', '" + id + "']")));
  EXPECT_NEAR(both.recommendations(0).like_probability(),
              both.recommendations(1).like_probability(), 1e-5);
  EXPECT_NEAR(both.recommendations(0).score(), both.recommendations(1).score(), 1e-4);
  EXPECT_EQ(std::ranges::count(IdsIn(Ok(served->Recommend(Request("limit: 10000")))), id), 1);
}

TEST(Recommender, ATinyDatasetGivesModestChances) {
  for (size_t start = 0; start < 5; ++start) {
    size_t position = 0;
    const size_t step = Sample().reviews().size() / 40;
    const Snapshot tiny = Edited(Sample(), [&](Review&) { return position++ % step == start; });
    const auto served = Ok(Recommender::Load(Plugins(), TrainedOn(tiny), tiny));
    const v1::RecommendResponse all =
        Ok(served->Recommend(Request("limit: 10000", std::string(tiny.reviews()[0].user_id))));
    ASSERT_FALSE(all.recommendations().empty());
    for (const v1::Recommendation& each : all.recommendations())
      ASSERT_NEAR(each.like_probability(), 0.5, 0.45);
  }
}

TEST(Recommender, HoldsBackWhatAPersonWouldDislike) {
  const std::string id = IdsIn(Ok(Ask("")))[0];
  const auto served = Ok(Served().Updated(Rated("loathed", id, 1)));
  const Ids ids = IdsIn(Ok(served->Recommend(Request("limit: 100"))));
  EXPECT_THAT(ids, testing::Not(testing::Contains("loathed")));
}

TEST(Recommender, PoorRatingsLeadAwayFromACuisine) {
  const v1::RecommendResponse all = Ok(Ask("limit: 10000", "a stranger"));
  const auto same_cuisine = [&](const v1::Recommendation& each) {
    return std::ranges::equal(each.categories(), all.recommendations(0).categories());
  };
  const auto offered = [&](int stars) {
    std::string text = "limit: 20";
    for (const std::string& id : IdsIn(all, 3, same_cuisine))
      absl::StrAppend(&text, " reviews { business_id: '", id, "' stars: ", stars, " }");
    return IdsIn(Ok(Ask(text, "")), SIZE_MAX, same_cuisine).size();
  };
  EXPECT_LT(2 * offered(1), offered(5));
}

}  // namespace
}  // namespace maitre
