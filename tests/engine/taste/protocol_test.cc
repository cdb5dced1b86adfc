#include <cmath>
#include <map>
#include <set>

#include "absl/time/time.h"
#include "engine/evaluation/cities.h"
#include "engine/learning.h"
#include "engine/taste/evaluation/answers.h"
#include "engine/taste/history/histories.h"
#include "google/protobuf/text_format.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using ::testing::HasSubstr;

template <typename Message>
Message Parsed(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

TestSplit SplitBy(const std::string& protocol, int depth = 0) {
  return Ok(
      TestSplit::Of(Sample(), Parsed<v1::TasteProtocol>(protocol + " at_random: true"), depth));
}

// The first moment of the day by which this share of the sample's reviews had been written.
absl::Time DayAt(double share) {
  std::vector<int64_t> times;
  for (const Review& review : Sample().reviews()) times.push_back(review.unix_seconds.value());
  std::ranges::sort(times);
  return absl::FromUnixSeconds(times[share * times.size()] / 86400 * 86400);
}

std::string Field(const char* name, absl::Time day) {
  return name + absl::FormatTime(": '%Y-%m-%d' ", day, absl::UTCTimeZone());
}

std::set<uint32_t> Tested(const TestSplit& split) {
  std::set<uint32_t> reviews;
  for (const TestUser& user : split.users)
    reviews.insert(user.held_reviews.begin(), user.held_reviews.end());
  return reviews;
}

TEST(TasteProtocol, SelectsByPlaceAndDates) {
  const std::string city = CityOf(Sample().businesses()[RestaurantsIn(Sample()).front()]);
  const absl::Time since = DayAt(0.2);
  const absl::Time before = DayAt(0.7);
  const auto selected = Ok(SelectReviews(
      Sample(), Parsed<v1::TasteProtocol>(Field("since", since) + Field("before", before) +
                                          "city: '" + city + "'")));
  size_t expected = 0;
  for (const uint32_t restaurant : RestaurantsIn(Sample())) {
    if (CityOf(Sample().businesses()[restaurant]) != city) continue;
    for (const Review& review : Sample().ReviewsOf(restaurant)) {
      const absl::Time time = absl::FromUnixSeconds(review.unix_seconds.value());
      expected += since <= time && time < before;
    }
  }
  EXPECT_EQ(selected.value().reviews().size(), expected);
}

TEST(TasteProtocol, ReviewCountsNarrowTheTestAndLeaveTrainingAlone) {
  const TestSplit whole = SplitBy("");
  for (const char* protocol : {"min_user_reviews: 40", "max_user_reviews: 30", "heaviest_users: 5",
                               "min_restaurant_reviews: 50"}) {
    const TestSplit narrow = SplitBy(protocol);
    EXPECT_EQ(narrow.hidden, whole.hidden) << protocol;
    EXPECT_TRUE(std::ranges::includes(Tested(whole), Tested(narrow))) << protocol;
    EXPECT_LT(Tested(narrow).size(), Tested(whole).size()) << protocol;
  }
  EXPECT_EQ(SplitBy("heaviest_users: 5").users.size(), 5);
  EXPECT_GT(SplitBy("min_user_reviews: 3").users.size(), whole.users.size());
}

TEST(TasteProtocol, ASplitByTimeTrainsOnlyOnThePast) {
  const absl::Time day = DayAt(0.8);
  int64_t end = INT64_MAX;
  for (const int depth : {0, 1, 2}) {
    const TestSplit split = SplitBy(Field("test_since", day) + "min_user_reviews: 5", depth);
    int64_t last_trained = 0;
    for (size_t i = 0; i < Sample().reviews().size(); ++i) {
      if (!split.hidden[i])
        last_trained = std::max(last_trained, Sample().reviews()[i].unix_seconds.value());
    }
    EXPECT_LT(last_trained, absl::ToUnixSeconds(day));
    for (const uint32_t i : Tested(split)) {
      ASSERT_GT(Sample().reviews()[i].unix_seconds, last_trained);
      ASSERT_LE(Sample().reviews()[i].unix_seconds, end);
    }
    end = last_trained;
  }
}

TEST(TasteProtocol, NoPredictionOrChoiceDependsOnAHeldOutReview) {
  for (const std::string& cut :
       {std::string(), std::string("at_random: true"), Field("test_since", DayAt(0.8))}) {
    const auto request = Parsed<v1::EvaluateRequest>(
        "task: TASTE candidates { pipeline: 'sentiment | linear_svm' additions { name: 'pipelines' "
        "pipelines { spelling: 'words | naive_bayes' } } } "
        "sweeps { method: GRID parameter: 'bias.shrink' values: ['1', '30'] } "
        "protocol { taste { keep_predictions: true " +
        cut + "} }");
    const auto predictions = [&](const Snapshot& data) {
      v1::ExportEvaluationResponse kept;
      Ok(Evaluate(Plugins(), request, data, {}, {}, &kept));
      std::map<std::string, std::string> by_review;
      for (v1::HeldOutReview& review : *kept.mutable_reviews()) {
        review.clear_stars();
        by_review[review.review_id()] = review.SerializeAsString();
      }
      return by_review;
    };
    const auto original = predictions(Sample());
    const auto garbled = [&](bool held_out) {
      return predictions(Edited(Sample(), [&](Review& review) {
        if (original.contains(std::string(review.key)) != held_out) return true;
        review.text = "Awful, lovely soup.";
        review.stars = review.stars >= kLikeStars ? 1 : 5;
        return true;
      }));
    };
    EXPECT_TRUE(garbled(true) == original) << cut;
    EXPECT_FALSE(garbled(false) == original) << cut;
  }
}

TEST(TasteProtocol, ComparesAtEqualCoverageAndByUser) {
  const std::vector<TestUser> users(
      2, {.held = {{.stars = 5}, {.stars = 1}, {.stars = 4}, {.stars = 2}}});
  const Answers first(2,
                      {.chances = {0.9, 0.1, 0.8, 0.2}, .recommended = {true, false, true, false}});
  const Answers other(2, {.chances = {0.6, 0.5, 0.5, 0.5}, .recommended = std::vector<bool>(4)});
  v1::Evaluation result;
  Compare(users, other, first, 0, {result, "other"});
  // One sure like, and one pick among three that tie.
  EXPECT_DOUBLE_EQ(Figure(result, "other", "equal_coverage_precision"), (1 + 1.0 / 3) / 2);
  EXPECT_DOUBLE_EQ(Figure(result, "other", "auc_over_first"), -0.25);
  EXPECT_DOUBLE_EQ(Figure(result, "other", "user_auc_over_first"), -0.25);
  EXPECT_NEAR(Figure(result, "other", "log_loss_over_first"),
              std::log(0.9 * 0.9 * 0.8 * 0.8 / (0.6 * 0.125)) / 4, 1e-6);
}

TEST(TasteProtocol, MistakesSayWhatToDo) {
  for (const auto& [protocol, advice] : std::map<std::string, std::string>{
           {"since: 'yesterday'", "2016-07-01"},
           {"since: '2016-02-30'", "2016-07-01"},
           {"since: '2016-01-01' before: '2015-01-01'", "must rise"},
           {"heaviest_users: -1", "negative"},
           {"max_user_reviews: 2", "min_user_reviews"},
           {"max_user_reviews: 5 at_random: true", "min_user_reviews"},
           {"test_days: 30", "test_since"},
           {"test_since: '2090-01-01'", "from 2090-01-01"},
           {"city: 'Atlantis'", "with its state"},
           {"before: '1980-01-01'", "in that range"},
           {"min_user_reviews: 100000", "has none"}}) {
    const auto request =
        Parsed<v1::EvaluateRequest>("task: TASTE protocol { taste { " + protocol + " } }");
    EXPECT_THAT(Evaluate(Plugins(), request, Sample()).status().ToString(), HasSubstr(advice));
  }
}

}  // namespace
}  // namespace maitre
