#include "engine/taste/evaluation/next_split.h"

#include <map>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "engine/learning.h"
#include "engine/taste/evaluation/ease.h"
#include "engine/taste/evaluation/stored_answers.h"
#include "engine/taste/history/histories.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr int64_t kDay = 86400;
constexpr int64_t kYear = 365 * kDay;

// The sample with no events.
const Snapshot& Reviews() {
  static const Snapshot reviews = [] {
    std::vector<bool> events(Sample().reviews().size());
    events.resize(events.size() + Sample().events().size(), true);
    return Without(Sample(), events, Sample());
  }();
  return reviews;
}

// Each review as an event.
Snapshot AsEvents(v1::Event::Kind kind, bool dated) {
  Snapshot::Builder builder;
  for (const v1::Business& business : Reviews().businesses()) builder.Add(business);
  for (const Review& review : Reviews().reviews()) {
    builder.Add(Event{review.key, review.business_id, review.user_id, kind,
                      dated ? review.unix_seconds : std::nullopt});
  }
  return std::move(builder).Build();
}

v1::Evaluation Evaluated(const Snapshot& data) {
  v1::EvaluateRequest request;
  request.set_task(v1::TASTE);
  return Ok(Evaluate(Plugins(), request, data));
}

TEST(SplitByTime, TestsWhatThePlainDefinitionSays) {
  const TestSplit split = Ok(TestSplit::Of(Reviews(), {}, 0));
  ASSERT_TRUE(split.by_time());
  const std::vector<uint32_t> restaurants = RestaurantsIn(Reviews());
  using Pair = std::pair<absl::string_view, uint32_t>;
  std::map<absl::string_view, int> written;
  std::set<Pair> before;
  std::set<uint32_t> known;
  std::multiset<Pair> rated[2];
  std::set<Pair> liked[2];
  for (const bool later : {false, true}) {
    for (uint32_t number = 0; number < restaurants.size(); ++number) {
      for (const Review& review : Reviews().ReviewsOf(restaurants[number])) {
        if ((DayOf(review.unix_seconds) >= split.cut_day) != later) continue;
        const Pair pair = {review.user_id, number};
        if (!later) {
          ++written[review.user_id];
          before.insert(pair);
          known.insert(number);
        } else if (review.stars && written[review.user_id] > 0 && known.contains(number) &&
                   !before.contains(pair)) {
          const bool light = written[review.user_id] < 3;
          rated[light].insert(pair);
          if (review.stars >= kLikeStars) liked[light].insert(pair);
        }
      }
    }
  }
  for (const bool light : {false, true}) {
    std::multiset<Pair> held;
    std::set<Pair> chosen;
    for (const TestUser& user : light ? split.light_users : split.users) {
      for (const MaitreRating& rating : user.held) held.emplace(user.id, rating.restaurant);
      for (const uint32_t restaurant : user.chosen) chosen.emplace(user.id, restaurant);
    }
    EXPECT_FALSE(chosen.empty());
    EXPECT_EQ(held, rated[light]);
    EXPECT_EQ(chosen, liked[light]);
  }
  EXPECT_EQ(split.unknown.size(), restaurants.size() - known.size());
}

TEST(SplitByTime, CountsStrongEventsAtNewPlacesAndNoVisitThatWasDisliked) {
  Snapshot::Builder builder;
  int keys = 0;
  const auto add = [&](const char* user, const char* place, v1::Event::Kind kind, int day) {
    builder.Add(Event{absl::StrCat(++keys), place, user, kind, day * kDay});
  };
  for (const char* id : {"a", "b", "c", "d", "e", "f", "g"}) {
    v1::Business business;
    business.set_business_id(id);
    business.set_is_restaurant(true);
    builder.Add(business);
    if (*id != 'g') add("other", id, v1::Event::VISIT, 1);
  }
  for (int i = 0; i < 100; ++i) add("ann", "a", v1::Event::ORDER, 20);
  add("ann", "a", v1::Event::CLICK, 2);
  add("ann", "b", v1::Event::ORDER, 2);
  add("ann", "c", v1::Event::DISMISSAL, 2);
  add("ann", "d", v1::Event::VIEW, 2);
  for (const char* id : {"b", "c", "e", "g"}) add("ann", id, v1::Event::BOOKING, 20);
  add("ann", "f", v1::Event::CLICK, 20);
  builder.Add(Review{"r", "e", "ann", "", 2, 21 * kDay});
  const Snapshot data = std::move(builder).Build();
  const TestSplit split = Ok(SplitByTime(data, {}, 10, 0));
  ASSERT_EQ(split.users.size(), 1);
  EXPECT_EQ(split.users[0].history_size, 3);
  EXPECT_THAT(split.users[0].chosen, ElementsAre(0));
  EXPECT_EQ(split.users[0].held.size(), 1);
  EXPECT_THAT(split.unknown, ElementsAre(6));
}

TEST(SplitByTime, ChoosesACutInDatesThatAreRoundedWrongOrMissing) {
  const auto cut_of = [](const std::function<void(Review&, int)>& change) {
    const Snapshot data = Edited(Reviews(), [&, count = 0](Review& review) mutable {
      change(review, ++count);
      return true;
    });
    const TestSplit split = Ok(TestSplit::Of(data, {}, 0));
    const std::vector<uint32_t> days = DaysOf(data);
    for (size_t i = 0; i < days.size() && split.by_time(); ++i)
      EXPECT_EQ(split.hidden[i], days[i] == 0 || days[i] >= split.cut_day);
    return std::pair(split.cut_day, split.description);
  };
  const uint32_t usual = cut_of([](Review&, int) {}).first;
  const auto rounded = [](Review& review, int) {
    *review.unix_seconds -= *review.unix_seconds % kYear;
  };
  EXPECT_NEAR(cut_of(rounded).first, usual, 365);
  EXPECT_NEAR(cut_of([](Review& review, int i) {
                if (i == 1) review.unix_seconds = 120 * kYear;
              }).first,
              usual, 7);

  const auto [cut, said] = cut_of([](Review& review, int i) {
    if (i % 4 == 0) review.unix_seconds = {};
  });
  EXPECT_NEAR(cut, usual, 120);
  EXPECT_THAT(said, HasSubstr("records with no date were left out"));
  EXPECT_THAT(cut_of([](Review& review, int i) {
                if (i % 4 != 0) review.unix_seconds = {};
              }).second,
              HasSubstr("at random because too few records have dates"));
  EXPECT_THAT(
      cut_of([](Review& review, int i) { review.unix_seconds = (i < 5 ? 41 : 40) * kYear; }).second,
      HasSubstr("at random because no cut by time leaves enough users"));
}

TEST(SplitByTime, ADayOfWeakEventsDoesNotMoveTheCut) {
  const TestSplit usual = Ok(TestSplit::Of(Reviews(), {}, 0));
  const int64_t last = std::ranges::max(DaysOf(Reviews())) * kDay;
  const absl::Span<const Review> reviews = Reviews().reviews();
  for (const auto kind : {v1::Event::VIEW, v1::Event::CLICK, v1::Event::DISMISSAL}) {
    Snapshot::Builder builder;
    for (const v1::Business& business : Reviews().businesses()) builder.Add(business);
    for (size_t i = 0; i < reviews.size(); ++i) {
      builder.Add(reviews[i]);
      builder.Add(Event{reviews[i].key, reviews[i].business_id,
                        reviews[reviews.size() - 1 - i].user_id, kind, last});
    }
    const Snapshot data = std::move(builder).Build();
    const TestSplit split = Ok(TestSplit::Of(data, {}, 0));
    EXPECT_EQ(split.cut_day, usual.cut_day);
    EXPECT_EQ(split.RatingCount(), usual.RatingCount());
  }
  EXPECT_EQ(Ok(TestSplit::Of(AsEvents(v1::Event::VIEW, true), {}, 0)).cut_day, usual.cut_day);
}

TEST(SplitByTime, SaysWhyTheDatesRuleOutACut) {
  const auto refusal = [](const Snapshot& data, uint32_t cut, int depth = 0) {
    return std::string(SplitByTime(data, {}, cut, depth).status().message());
  };
  for (const int depth : {0, 1}) {
    EXPECT_THAT(refusal(AsEvents(v1::Event::VISIT, false), 15, depth),
                HasSubstr("no record has a date"));
  }
  const Snapshot data = Edited(Reviews(), [count = 0](Review& review) mutable {
    review.unix_seconds = (++count % 2 == 0 ? 10 : 20) * kDay;
    return true;
  });
  EXPECT_THAT(refusal(data, 21), HasSubstr("the last date in the data is 1970-01-21"));
  EXPECT_THAT(refusal(data, 10), HasSubstr("the first date is 1970-01-11"));
}

TEST(SplitByTime, ValidationNeverTestsOnTheTestPart) {
  uint32_t end = UINT32_MAX;
  const std::vector<uint32_t> days = DaysOf(Reviews());
  for (const int depth : {0, 1, 2}) {
    const TestSplit split = Ok(TestSplit::Of(Reviews(), {}, depth));
    for (const TestUser& user : split.users) {
      for (const uint32_t review : user.held_reviews) ASSERT_LT(days[review], end);
    }
    EXPECT_LT(split.cut_day, end);
    end = split.cut_day;
  }
}

TEST(SplitByTime, PairsEachCandidateWithPopularNearby) {
  const v1::Evaluation result = Evaluated(Reviews());
  for (const char* slice : {"all", "history 1-2", "history 3-19", "history 20+"}) {
    EXPECT_NEAR(Figure(result, "default", "recall_at_20_over_nearby", slice),
                Figure(result, "default", "recall_at_20", slice) -
                    Figure(result, "popular lately nearby", "recall_at_20", slice),
                1e-9);
  }
  // The sample's people stay in their own city.
  for (const char* baseline : {"popular lately nearby", "popular lately in the user's cities",
                               "item neighbours", "EASE"}) {
    EXPECT_GT(Figure(result, baseline, "recall_at_20"),
              Figure(result, "popular lately", "recall_at_20"))
        << baseline;
  }
  EXPECT_GT(Figure(result, "user and restaurant bias", "auc"),
            Figure(result, "restaurant's mean", "auc"));
  EXPECT_LT(Figure(result, "recent biases", "log_loss"), Figure(result, "always like", "log_loss"));
}

TEST(SplitByTime, EventsWithNoRatingsAreTestedOnListsAlone) {
  for (const bool dated : {true, false}) {
    const v1::Evaluation result =
        Evaluated(AsEvents(dated ? v1::Event::VISIT : v1::Event::CLICK, dated));
    EXPECT_THAT(result.protocol(), HasSubstr(dated ? " visits by " : "at random because"));
    EXPECT_EQ(result.candidates_size(), 1);
    for (const v1::Measurement& row : result.measurements())
      EXPECT_THAT(row.metric(), HasSubstr("_at_20"));
    EXPECT_GT(Figure(result, "default", "recall_at_20"),
              Figure(result, "popular lately", "recall_at_20"));
  }
}

// Each restaurant's weights must be a ridge regression on the others: the loss has no slope there.
TEST(Ease, SolvesEachRestaurantsRegression) {
  constexpr size_t kSize = 300;
  constexpr float kRidge = 20;
  std::mt19937 random(1);
  std::vector<float> shared(kSize * kSize);
  for (int user = 0; user < 2000; ++user) {
    std::set<size_t> visits;
    while (visits.size() < 6) visits.insert(random() % kSize);
    for (const size_t one : visits) {
      for (const size_t other : visits) ++shared[one * kSize + other];
    }
  }
  const std::vector<float> weights = EaseWeights(shared, kSize, kRidge);
  for (size_t to = 0; to < kSize; to += 7) {
    EXPECT_EQ(weights[to * kSize + to], 0);
    for (size_t from = 0; from < kSize; ++from) {
      double slope = kRidge * weights[from * kSize + to] - shared[from * kSize + to];
      for (size_t i = 0; i < kSize; ++i)
        slope += shared[from * kSize + i] * weights[i * kSize + to];
      ASSERT_NEAR(from == to ? 0 : slope, 0, 1e-3);
    }
  }
}

}  // namespace
}  // namespace maitre
