#include <random>

#include "engine/hours/closures/closure_scores.h"
#include "engine/hours/hours_model.h"
#include "engine/learning.h"
#include "engine/sample/sample.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using Response = v1::PredictHoursResponse;

constexpr int64_t kDay = 86400;
constexpr int64_t kToday = 20'000 * kDay;
constexpr char kReport[] = "This place has closed down.";

enum Sign { kNone, kPhrase, kReported, kSilence, kUnmarked };

// The sample, in which every fifth restaurant has closed and shows it by this sign. Half of those
// list no hours.
Snapshot WithClosures(Sign sign) {
  const Snapshot source = SampleSnapshot({.restaurants = 400});
  const char* const last_words = sign == kPhrase     ? "A dentist took the lease. RIP, we miss it."
                                 : sign == kReported ? "They are closed for good. Closed, closed!"
                                                     : "Fine.";
  std::mt19937 random(1);
  Snapshot::Builder builder;
  for (size_t i = 0; i < source.businesses().size(); ++i) {
    v1::Business business = source.businesses()[i];
    const bool closed = i % 5 == 0;
    business.set_closed_for_good(closed && sign != kUnmarked);
    if (i % 10 == 0) business.clear_hours();
    builder.Add(business);
    const int64_t last_day = kToday - (closed && sign == kSilence ? 700 * kDay : 0);
    for (Review review : source.ReviewsOf(i)) {
      review.unix_seconds = last_day - random() % 300 * kDay;
      builder.Add(review);
    }
    const std::string key = "last of " + business.business_id();
    builder.Add(Review{.key = key,
                       .business_id = business.business_id(),
                       .text = closed ? last_words : "Fine.",
                       .unix_seconds = last_day - 30 * kDay});
  }
  return std::move(builder).Build();
}

v1::Candidate Quick() {
  v1::Candidate candidate;
  candidate.set_pipeline("words > tfidf | ridge");
  (*candidate.mutable_settings())["folds"] = "2";
  return candidate;
}

std::unique_ptr<const HoursModel> TrainOn(const Snapshot& snapshot) {
  v1::TrainRequest request;
  request.set_task(v1::HOURS);
  *request.mutable_candidate() = Quick();
  return Ok(HoursModel::Load(Plugins(), Ok(Train(Plugins(), request, snapshot)).artifact));
}

// The answer for a restaurant with these reviews, each a day after the one before.
Response Ask(const HoursModel& model, const std::vector<const char*>& texts,
             const v1::HoursOptions& options = {}) {
  Snapshot::Builder builder;
  builder.Add(v1::Business());
  for (int i = 0; i < std::ssize(texts); ++i) {
    builder.Add(
        Review{.key = std::to_string(i), .text = texts[i], .unix_seconds = kToday + i * kDay});
  }
  return Ok(model.Predict(std::move(builder).Build(), options))[0];
}

double HeldOutRecall(const Snapshot& snapshot) {
  v1::EvaluateRequest request;
  request.set_task(v1::HOURS);
  request.mutable_protocol()->mutable_hours()->set_folds(3);
  (*request.add_candidates() = Quick()).set_name("quick");
  return Figure(Ok(Evaluate(Plugins(), request, snapshot)), "quick", "closed_for_good_recall");
}

TEST(Closures, AreLearnedFromPhrasesAndFromSilenceButNotFromNothing) {
  EXPECT_GT(HeldOutRecall(WithClosures(kPhrase)), 0.9);
  EXPECT_GT(HeldOutRecall(WithClosures(kSilence)), 0.9);
  EXPECT_LT(HeldOutRecall(WithClosures(kNone)), 0.1);
}

TEST(Closures, ATrainingRestaurantsOwnMarkDoesNotShowInItsChance) {
  const Snapshot snapshot = WithClosures(kNone);
  const std::vector<Response> answers = Ok(TrainOn(snapshot)->Predict(snapshot));
  std::vector<Outcome> outcomes;
  for (size_t i = 0; i < answers.size(); ++i) {
    EXPECT_EQ(answers[i].closed_for_good(), snapshot.businesses()[i].closed_for_good());
    outcomes.push_back({0, answers[i].closed_for_good_probability(), answers[i].closed_for_good()});
  }
  EXPECT_NEAR(Auc(outcomes).value_or(0), 0.5, 0.12);
}

TEST(Closures, AReportIsBelievedWhateverTheModelLearnedFrom) {
  v1::HoursOptions options;
  options.set_min_confidence(0.01);
  for (const Sign sign : {kUnmarked, kNone, kSilence}) {
    const auto model = TrainOn(WithClosures(sign));
    const char* const praise = "The food was great and the staff were friendly.";
    for (const char* report : {kReport, "Este restaurante ha cerrado definitivamente."}) {
      const Response answer = Ask(*model, {praise, praise, praise, report}, options);
      EXPECT_GE(answer.closed_for_good_probability(), 0.8F) << sign << report;
      EXPECT_TRUE(answer.abstained() && !answer.has_confidence() && !answer.closed_for_good());
    }
    EXPECT_FALSE(HasLikelyClosed(Ask(*model, {praise, kReport, "They have reopened!"})));
    EXPECT_FALSE(HasLikelyClosed(Ask(*model, {praise, "They are closed on Mondays."})));
    EXPECT_EQ(Ask(*model, {praise}).has_closed_for_good_probability(), sign != kUnmarked);
    EXPECT_FALSE(Ask(*model, {}).has_closed_for_good_probability());
  }
}

TEST(Closures, AMuchNewerReviewOrAnUndatedReopeningCancelsAReport) {
  const auto model = TrainOn(WithClosures(kUnmarked));
  const auto stands = [&](std::optional<int64_t> reported, const char* text,
                          std::optional<int64_t> written) {
    Snapshot::Builder builder;
    builder.Add(v1::Business());
    builder.Add(Review{.key = "1", .text = kReport, .unix_seconds = reported});
    builder.Add(Review{.key = "2", .text = text, .unix_seconds = written});
    // With no place marked as closed, only a report that stands gives a chance.
    return Ok(model->Predict(std::move(builder).Build()))[0].has_closed_for_good_probability();
  };
  EXPECT_TRUE(stands(kToday, "Great pasta.", kToday + 100 * kDay));
  EXPECT_FALSE(stands(kToday, "Great pasta.", kToday + 200 * kDay));
  EXPECT_TRUE(stands(kToday, "They have reopened!", kToday - kDay));
  EXPECT_TRUE(stands(std::nullopt, "Great pasta.", std::nullopt));
  EXPECT_FALSE(stands(std::nullopt, "They have reopened!", std::nullopt));
}

TEST(Closures, ASentenceAboutHoursIsNoSignThoughItHasTheWordsOfOne) {
  const auto model = TrainOn(WithClosures(kReported));
  const auto chance = [&](const char* text) {
    v1::HoursOptions options;
    options.set_evidence(true);
    const float plain = Ask(*model, {text}).closed_for_good_probability();
    EXPECT_EQ(Ask(*model, {text}, options).closed_for_good_probability(), plain) << text;
    return plain;
  };
  const float usual = chance("Great pasta.");
  EXPECT_EQ(chance("Great pasta. They are closed on Mondays."), usual);
  EXPECT_EQ(chance("Great pasta. They are no longer closed on Sundays."), usual);
  EXPECT_GT(chance("Great pasta. They are closed for good."), usual + 0.5);
  EXPECT_LT(chance("Great pasta. We came for lunch on Monday."), kLikelyClosed);
}

TEST(Closures, ANewReportTakesAListingFromTheEndOfTheAuditToNearItsTop) {
  const Snapshot snapshot = WithClosures(kUnmarked);
  const auto model = TrainOn(snapshot);
  const auto ranking = [&](const Snapshot& audited) {
    std::vector<v1::AuditFinding> findings = Ok(model->Audit(audited));
    std::ranges::sort(findings, std::greater(), &v1::AuditFinding::suspicion);
    return findings;
  };
  const std::string id = ranking(snapshot).back().business().business_id();
  const Snapshot later = Edited(snapshot, [&](Review& review) {
    if (review.key != "last of " + id) return true;
    review.text = kReport;
    review.unix_seconds = kToday + kDay;
    return true;
  });
  const std::vector<v1::AuditFinding> findings = ranking(later);
  const auto found = std::ranges::find(
      findings, id, [](const v1::AuditFinding& each) { return each.business().business_id(); });
  EXPECT_LT(found - findings.begin(), std::ssize(findings) / 20);
}

TEST(RecallAtPrecision, AgreesWithTryingEveryThreshold) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<Outcome> outcomes = {{0, 0, true}};
    for (int i = 0; i < trial % 40; ++i) {
      const uint32_t score = random() % 10;
      outcomes.push_back({0, static_cast<float>(score), random() % 10 <= score});
    }
    double best = 0;
    for (int threshold = 0; threshold < 10; ++threshold) {
      double called = 0;
      double right = 0;
      for (const Outcome& outcome : outcomes) {
        called += outcome.score >= threshold;
        right += outcome.score >= threshold && outcome.happened;
      }
      if (right >= 0.85 * called) best = std::max(best, right);
    }
    EXPECT_DOUBLE_EQ(RecallAtPrecision(outcomes, 0.85).value_or(Estimate{-1}).value,
                     best / std::ranges::count(outcomes, true, &Outcome::happened));
  }
}

}  // namespace
}  // namespace maitre
