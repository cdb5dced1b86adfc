// What a listings team asks of a model, beyond the likeliest week.
#include <random>

#include "absl/strings/str_join.h"
#include "engine/evaluation/metrics.h"
#include "engine/hours/hours_model.h"
#include "engine/presets.h"
#include "engine/records/business.h"
#include "engine/sample/sample.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using enum absl::StatusCode;
using Response = v1::PredictHoursResponse;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::unique_ptr<HoursModel> Fit(const Snapshot& snapshot, const v1::Candidate& candidate = {}) {
  const std::vector<uint32_t> listed = Ok(ListedRestaurants(snapshot));
  const Corpus corpus(snapshot, listed);
  auto model = std::make_unique<HoursModel>(Ok(RecipeOf(Plugins(), v1::HOURS, candidate)));
  Ok(model->Fit(Examples::Of(snapshot, listed, corpus), {.parallel = true}));
  return model;
}

const HoursModel& Model() {
  static const std::unique_ptr<HoursModel> model = Fit(Sample());
  return *model;
}

// Restaurants that the model has never seen.
const Snapshot& Strangers() {
  static const Snapshot strangers = SampleSnapshot({.seed = 2, .restaurants = 300});
  return strangers;
}

Response Ask(std::vector<const char*> texts, const v1::PredictHoursRequest& request = {}) {
  Snapshot::Builder builder;
  builder.Add(request.business());
  for (const char* text : texts) builder.Add(Review{.key = text, .text = text});
  return Ok(Model().Predict(std::move(builder).Build(), request.options(),
                            Ok(KnownDays::Of(request))))[0];
}

void Know(v1::PredictHoursRequest& request, v1::Day day, const char* opens, const char* closes) {
  v1::Interval& interval = *request.add_known_hours();
  interval.set_day(day);
  interval.set_opens(opens);
  interval.set_closes(closes);
}

std::string Spell(const Intervals& intervals) {
  return absl::StrJoin(intervals, ", ", [](std::string* out, const v1::Interval& each) {
    absl::StrAppend(out, v1::Day_Name(each.day()).substr(0, 2), " ", each.opens(), "-",
                    each.closes());
  });
}

// The error, the false-open rate and the mean expected error on the restaurants that list hours.
std::array<double, 3> Rates(const Snapshot& snapshot, const v1::HoursOptions& options,
                            const HoursModel& model = Model()) {
  const std::vector<Response> answers = Ok(model.Predict(snapshot, options));
  Ratio error, false_open, expected;
  for (const uint32_t i : Ok(ListedRestaurants(snapshot))) {
    const Week listed = Week::FromIntervals(snapshot.businesses()[i].hours());
    const Week inferred = Week::FromIntervals(answers[i].intervals());
    for (int hour = 0; hour < Week::kHours; ++hour) {
      error.Add(listed.open(hour) != inferred.open(hour));
      false_open.Add(inferred.open(hour), !listed.open(hour));
    }
    expected.Add(ExpectedError(inferred, answers[i].open_probability()));
  }
  return {error.Result()->value, false_open.Result()->value, expected.Result()->value};
}

TEST(Listings, ExpectedErrorIsHonestOnTrainingRestaurantsAndOnNewOnes) {
  for (const Snapshot* snapshot : {&Sample(), &Strangers()}) {
    const auto [error, false_open, expected] = Rates(*snapshot, {});
    EXPECT_NEAR(expected, error, 0.2 * error);
  }
}

TEST(Listings, ReviewsAloneGetAModelThatNeverLeanedOnMetadata) {
  Snapshot::Builder builder;
  for (const v1::Business& business : Strangers().businesses()) {
    v1::Business bare;
    bare.set_business_id(business.business_id());
    if (IsRestaurant(business)) *bare.mutable_hours() = business.hours();
    builder.Add(bare);
  }
  for (const Review& review : Strangers().reviews()) builder.Add(review);
  const auto [error, false_open, expected] = Rates(std::move(builder).Build(), {});
  EXPECT_NEAR(expected, error, 0.2 * error);
  v1::Candidate text;
  text.set_preset("text");
  EXPECT_NEAR(error, Rates(Strangers(), {}, *Fit(Sample(), text))[0], 0.03 * error);
}

TEST(Listings, ABudgetHoldsOnNewRestaurants) {
  const double usual = Rates(Strangers(), {})[1];
  v1::HoursOptions options;
  options.set_false_open_budget(usual / 3);
  EXPECT_NEAR(Rates(Strangers(), options)[1], usual / 3, usual / 9);
  options.set_false_open_budget(5);
  EXPECT_THAT(Model().Predict(Strangers(), options), Fails(kInvalidArgument, "such as 0.05"));
}

TEST(Listings, BudgetsAndAuditsNeedFolds) {
  v1::Candidate candidate;
  candidate.set_pipeline("words > tfidf | ridge");
  v1::HoursOptions options;
  options.set_false_open_budget(0.05);
  const auto plain = Fit(Sample(), candidate);
  EXPECT_THAT(plain->Predict(Strangers(), options), Fails(kFailedPrecondition, "folds=4"));
  EXPECT_THAT(plain->Audit(Sample()), Fails(kFailedPrecondition, "folds=4"));
  const Response recited = Ok(plain->Predict(Sample()))[Ok(ListedRestaurants(Sample()))[0]];
  EXPECT_EQ(recited.basis(), Response::OWN_LISTING);
  EXPECT_FALSE(recited.has_confidence());
  (*candidate.mutable_settings())["folds"] = "2";
  EXPECT_THAT(Ok(Fit(Sample(), candidate)->Audit(Sample(), options)), ::testing::Not(IsEmpty()));
}

// A restaurant of the sample, with these reviews and one more.
Response AskAgain(uint32_t i, absl::Span<const Review> reviews, const char* text) {
  const v1::Business& business = Sample().businesses()[i];
  Snapshot::Builder builder;
  builder.Add(business);
  for (Review review : reviews) {
    review.business_id = business.business_id();
    builder.Add(review);
  }
  builder.Add(Review{.key = "new", .business_id = business.business_id(), .text = text});
  return Ok(Model().Predict(std::move(builder).Build()))[0];
}

TEST(Listings, ANewReviewDoesNotTurnAnAnswerIntoTheListing) {
  const std::vector<Response> before = Ok(Model().Predict(Sample()));
  Ratio then, now;
  for (const uint32_t i : Ok(ListedRestaurants(Sample()))) {
    const Response later = AskAgain(i, Sample().ReviewsOf(i), "Nice.");
    EXPECT_EQ(later.basis(), Response::REVIEWS);
    EXPECT_EQ(later.review_count(), before[i].review_count() + 1);
    const Week listed = Week::FromIntervals(Sample().businesses()[i].hours());
    then.Add(ExpectedError(listed, before[i].open_probability()));
    now.Add(ExpectedError(listed, later.open_probability()));
  }
  EXPECT_NEAR(now.Result()->value, then.Result()->value, 0.05 * then.Result()->value);
}

TEST(Listings, ATrainingRestaurantFollowsItsNewReviews) {
  const std::vector<uint32_t> listed = Ok(ListedRestaurants(Sample()));
  const auto first = [&](const char* category, size_t least, size_t most) {
    return *std::ranges::find_if(listed, [&](uint32_t i) {
      const size_t count = Sample().ReviewsOf(i).size();
      return std::ranges::count(Sample().businesses()[i].categories(), category) > 0 &&
             least <= count && count <= most;
    });
  };
  const uint32_t cafe = first("Breakfast & Brunch", 3, 8);
  const absl::Span<const Review> of_pub = Sample().ReviewsOf(first("Pubs", 30, 1000));
  std::vector<Review> reviews(of_pub.begin(), of_pub.end());
  for (const Review& review : Sample().ReviewsOf(cafe)) reviews.push_back(review);
  constexpr int kFridayNight = 4 * 24 + 22;
  EXPECT_LT(Ok(Model().Predict(Sample()))[cafe].open_probability(kFridayNight), 0.1);
  EXPECT_GT(AskAgain(cafe, reviews, "Nice.").open_probability(kFridayNight), 0.5);
}

TEST(Listings, TheChancesAndRangesOfDaysHoldOnNewRestaurants) {
  const std::vector<Response> answers = Ok(Model().Predict(Strangers()));
  std::vector<Outcome> right, closed;
  Ratio in_range;
  for (const uint32_t i : Ok(ListedRestaurants(Strangers()))) {
    for (int day = 0; day < Week::kDays; ++day) {
      const DayHours listed = DayHours::Of(Strangers().businesses()[i].hours(), day);
      const v1::DayEstimate& estimate = answers[i].days().at(day);
      closed.push_back({i, estimate.closed_probability(), listed.closed()});
      if (estimate.has_right_probability()) {
        right.push_back({i, estimate.right_probability(),
                         DayHours::Of(answers[i].intervals(), day).Within(30, listed)});
      }
      const std::string opens = FormatClock(listed.opens());
      in_range.Add(estimate.opens().earliest() <= opens && opens <= estimate.opens().latest(),
                   !listed.closed());
    }
  }
  for (const std::vector<Outcome>& outcomes : {right, closed}) {
    EXPECT_LT(CalibrationError(outcomes).Result()->value, 0.07);
    EXPECT_GT(Auc(outcomes).value(), 0.7);
  }
  EXPECT_NEAR(in_range.Result()->value, 0.8, 0.07);
}

TEST(Listings, WithholdsJustTheDaysBelowTheLeastChance) {
  v1::HoursOptions options;
  options.set_min_day_probability(0.5);
  const std::vector<Response> plain = Ok(Model().Predict(Strangers()));
  const std::vector<Response> answers = Ok(Model().Predict(Strangers(), options));
  int partial = 0;
  for (size_t i = 0; i < answers.size(); ++i) {
    int withheld = 0;
    for (int day = 0; day < Week::kDays; ++day) {
      const bool unsure = plain[i].days().at(day).right_probability() < 0.5;
      withheld += unsure;
      EXPECT_EQ(answers[i].days().at(day).withheld(), unsure);
      EXPECT_EQ(DayHours::Of(answers[i].intervals(), day),
                unsure ? DayHours() : DayHours::Of(plain[i].intervals(), day));
    }
    EXPECT_EQ(answers[i].abstained(), withheld == Week::kDays);
    partial += withheld % Week::kDays != 0;
  }
  EXPECT_GT(partial, 20);
  options.set_min_day_probability(50);
  EXPECT_THAT(Model().Predict(Strangers(), options), Fails(kInvalidArgument, "such as 0.7"));
}

TEST(Listings, APartlyListedWeekIsCompletedButAuditedBlind) {
  v1::PredictHoursRequest request;
  Know(request, v1::WEDNESDAY, "06:10", "13:50");
  const Response told = Ask({}, request);
  EXPECT_THAT(Spell(told.intervals()), HasSubstr("TH 06:10-13:50"));

  v1::Business& business = *request.mutable_business();
  business.mutable_hours()->Swap(request.mutable_known_hours());
  for (const int day : {0, 1, 3, 4, 5, 6})
    business.add_unknown_days(static_cast<v1::Day>(v1::MONDAY + day));
  EXPECT_EQ(Spell(Ask({}, request).intervals()), Spell(told.intervals()));
  Snapshot::Builder builder;
  builder.Add(business);
  EXPECT_EQ(Spell(Ok(Model().Audit(std::move(builder).Build())).at(0).suggested().intervals()),
            Spell(Ask({}).intervals()));
}

TEST(Listings, NeverCallsARestaurantClosedAllWeek) {
  v1::HoursOptions options;
  options.set_false_open_budget(1e-6);
  int withheld = 0;
  for (const Response& answer : Ok(Model().Predict(Strangers(), options))) {
    EXPECT_EQ(answer.abstained(), answer.intervals().empty());
    withheld += answer.abstained();
  }
  EXPECT_GT(withheld, 0);
}

TEST(Listings, LearnsFromAFewBareRestaurantsWithTheSameHalfHours) {
  v1::PredictHoursRequest listing;
  Know(listing, v1::FRIDAY, "11:30", "14:30");
  Snapshot::Builder builder;
  for (int i = 0; i < 12; ++i) {
    v1::Business business;
    business.set_business_id(std::to_string(i));
    *business.mutable_hours() = listing.known_hours();
    if (i == 0) business.mutable_hours(0)->set_closes("15:30");
    builder.Add(business);
    builder.Add(Review{
        .key = business.business_id(), .business_id = business.business_id(), .text = "🌮"});
  }
  const Snapshot few = std::move(builder).Build();
  EXPECT_EQ(Spell(Ok(Fit(few)->Predict(few))[1].intervals()), "FR 11:30-14:30");
}

TEST(Listings, AKnownBreakIsCopiedThoughNoTrainingListingHasOne) {
  v1::PredictHoursRequest whole_days;
  for (int day = v1::MONDAY; day <= v1::SUNDAY; ++day)
    Know(whole_days, static_cast<v1::Day>(day), "11:00", "22:00");
  Snapshot::Builder builder;
  for (int i = 0; i < 40; ++i) {
    v1::Business business;
    business.set_business_id(std::to_string(i));
    *business.mutable_hours() = whole_days.known_hours();
    builder.Add(business);
    builder.Add(Review{
        .key = business.business_id(), .business_id = business.business_id(), .text = "Tacos."});
  }
  const Snapshot snapshot = std::move(builder).Build();
  v1::PredictHoursRequest request;
  Know(request, v1::TUESDAY, "11:00", "14:00");
  Know(request, v1::TUESDAY, "17:00", "22:00");
  const Response answer = Ok(Fit(snapshot)->Predict(snapshot, {}, Ok(KnownDays::Of(request))))[0];
  EXPECT_THAT(Spell(answer.intervals()), HasSubstr("TH 11:00-14:00, TH 17:00-22:00"));
}

TEST(Listings, AbstainsBelowTheLeastConfidence) {
  v1::PredictHoursRequest request;
  const float confidence = Ask({}).confidence();
  request.mutable_options()->set_min_confidence(confidence + 0.01F);
  EXPECT_TRUE(Ask({}, request).abstained());
  EXPECT_THAT(Ask({}, request).intervals(), IsEmpty());
  EXPECT_TRUE(Ask({}, request).days().at(0).withheld());
  request.mutable_options()->set_min_confidence(confidence);
  EXPECT_FALSE(Ask({}, request).abstained());
}

TEST(Listings, ClaimsNoConfidenceFarFromItsTraining) {
  const Response german =
      Ask({"Wir waren am Sonntag zum Frühstück da und es hat sehr gut geschmeckt."});
  EXPECT_THAT(german.unfamiliar(), ElementsAre(Response::LANGUAGE));
  EXPECT_FALSE(german.has_confidence() || german.has_expected_error());

  v1::PredictHoursRequest request;
  request.mutable_business()->set_state("Bayern");
  request.mutable_options()->set_min_confidence(0.1);
  EXPECT_THAT(Ask({}, request).unfamiliar(), ElementsAre(Response::REGION));
  EXPECT_TRUE(Ask({}, request).abstained());

  const std::vector<Response> at_home = Ok(Model().Predict(Sample()));
  for (const uint32_t i : Ok(ListedRestaurants(Sample())))
    EXPECT_THAT(at_home[i].unfamiliar(), IsEmpty());
}

TEST(Listings, QuotesTheSentenceThatMatters) {
  v1::PredictHoursRequest request;
  request.mutable_options()->set_evidence(true);
  const Response answer = Ask(
      {"The staff were very friendly. They are open until 2am on Friday night! We liked the food.",
       "We got there at 1am for a late drink."},
      request);
  ASSERT_FALSE(answer.evidence().empty());
  EXPECT_THAT(answer.evidence(0).sentence(),
              ::testing::AnyOf("They are open until 2am on Friday night!",
                               "We got there at 1am for a late drink."));
  EXPECT_THAT(answer.evidence(0).review_id(), HasSubstr(answer.evidence(0).sentence()));
}

TEST(Listings, QuotesNothingFromReviewsThatSayNothingOfTime) {
  v1::PredictHoursRequest request;
  request.mutable_options()->set_evidence(true);
  const Response answer =
      Ask({"The cocktails were strong and the music was loud.", "Our waiter brought the pancakes."},
          request);
  EXPECT_FALSE(answer.intervals().empty());
  EXPECT_THAT(answer.evidence(), IsEmpty());
}

TEST(Listings, AnAuditFindsSwappedHoursThatItWasTrainedOn) {
  std::vector<v1::Business> businesses(Sample().businesses().begin(), Sample().businesses().end());
  const std::vector<uint32_t> listed = Ok(ListedRestaurants(Sample()));
  for (size_t i = 0; i + 7 < listed.size(); i += 30) {
    businesses[listed[i]].mutable_hours()->Swap(businesses[listed[i + 7]].mutable_hours());
    for (const size_t each : {i, i + 7}) businesses[listed[each]].set_phone("swapped");
  }
  Snapshot::Builder builder;
  for (const v1::Business& business : businesses) builder.Add(business);
  for (const Review& review : Sample().reviews()) builder.Add(review);
  const Snapshot swapped = std::move(builder).Build();

  std::vector<Outcome> outcomes;
  for (const v1::AuditFinding& finding : Ok(Fit(swapped)->Audit(swapped))) {
    EXPECT_FALSE(finding.business().closed_for_good());
    outcomes.push_back({0, finding.suspicion(), finding.business().phone() == "swapped"});
  }
  EXPECT_GT(Auc(outcomes).value(), 0.88);
}

TEST(KnownDays, ReplaceInferredDaysAndTheirLateNights) {
  v1::PredictHoursRequest request;
  for (const v1::Day day : {v1::MONDAY, v1::TUESDAY, v1::WEDNESDAY})
    Know(request, day, "18:00", "02:00");
  Week week = Week::FromIntervals(request.known_hours());
  request.Clear();
  Know(request, v1::WEDNESDAY, "9:15", "11:45");
  request.add_known_closed_days(v1::TUESDAY);
  std::vector<float> probabilities(Week::kHours, 0.5);
  EXPECT_EQ(Spell(Ok(KnownDays::Of(request)).Impose(week, absl::MakeSpan(probabilities))),
            "MO 18:00-02:00, WE 09:15-11:45");
  EXPECT_THAT((std::vector{probabilities[25], probabilities[44], probabilities[58]}),
              ElementsAre(0.5, 0, 1));

  request.add_known_closed_days(v1::WEDNESDAY);
  EXPECT_THAT(KnownDays::Of(request), Fails(kInvalidArgument, "WEDNESDAY is in both"));
}

TEST(KnownDays, AreAllThatAnyWeekHasOnThoseDays) {
  std::mt19937 random(11);
  for (int trial = 0; trial < 300; ++trial) {
    Week week;
    for (int hour = 0, open = trial % 2; hour < Week::kHours; ++hour)
      week.set_open(hour, open ^= random() % (3 + trial) == 0);
    const auto day = static_cast<v1::Day>(v1::MONDAY + trial % 7);
    v1::PredictHoursRequest request;
    Know(request, day, "10:10", "12:20");
    std::vector<float> probabilities(Week::kHours);
    const Intervals intervals =
        Ok(KnownDays::Of(request)).Impose(week, absl::MakeSpan(probabilities));
    EXPECT_EQ(std::ranges::count(intervals, day, &v1::Interval::day), 1);
    for (int hour = 5; hour < 24; ++hour)
      EXPECT_EQ(week.open(24 * (trial % 7) + hour), hour == 10 || hour == 11);
  }
}

}  // namespace
}  // namespace maitre
