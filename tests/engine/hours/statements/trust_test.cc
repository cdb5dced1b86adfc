#include "engine/hours/statements/trust.h"

#include <numeric>
#include <random>

#include "gtest/gtest.h"
#include "tests/engine/hours/statements/reviews.h"

namespace maitre {
namespace {

constexpr int kMonday = 0;
constexpr int kFriday = 4;

// A model that is fairly sure of 11 to 9 on every day.
DayChances Usual() {
  DayChances chances({DayHours(), Hours(11, 21), Hours(11, 22), Hours(7, 14)});
  for (int day = 0; day < Week::kDays; ++day)
    std::ranges::copy(std::array{0.04F, 0.8F, 0.15F, 0.01F}, chances.Of(day).begin());
  return chances;
}

// `silent` more reviews, with no dates, state nothing.
Stated StatedIn(std::vector<DatedText> texts, size_t silent = 0) {
  texts.resize(texts.size() + silent, {"Good food."});
  return Stated(RemarksOf(SnapshotOf(texts)), texts.size());
}

float Chance(const Stated& stated, int day, const DayHours& hours, const Trust& trust = Trust()) {
  DayChances chances = Usual();
  trust.Reweigh(stated, chances);
  return chances.OfBeingWithin(0, day, hours);
}

TEST(Trust, GrowsWithAgreementAndWithItsShareOfTheReviews) {
  const DatedText closed = {"Closed on Mondays."};
  const float only = Chance(StatedIn({closed}), kMonday, {});
  const float one = Chance(StatedIn({closed}, 100), kMonday, {});
  const float three = Chance(StatedIn({closed, closed, closed}, 100), kMonday, {});
  EXPECT_GT(only, 0.85);
  EXPECT_LT(one, 0.5);
  EXPECT_GT(three, 0.85);
  EXPECT_EQ(Chance(StatedIn({{"Closed on Mondays. Yes, closed on Mondays!"}}, 100), kMonday, {}),
            one);
  EXPECT_FLOAT_EQ(Chance(StatedIn({closed}), kFriday, {}), 0.04);
}

TEST(Trust, ANewerStatementOutranksOlderOnes) {
  const DatedText old = {"They close at 9pm.", 0};
  EXPECT_GT(
      Chance(StatedIn({old, old, old, {"They close at 10pm.", 1000}}), kMonday, Hours(11, 22)),
      0.5);
  EXPECT_GT(Chance(StatedIn({old, old, old, {"They close at 10pm.", 10}}), kMonday, Hours(11, 21)),
            0.5);
}

TEST(Trust, AChangeOutranksWhatIsNotNewer) {
  const DatedText closed = {"Closed on Mondays."};
  const DatedText changed = {"They are no longer closed on Mondays."};
  EXPECT_LT(Chance(StatedIn({closed, closed, closed, changed}), kMonday, {}), 0.1);
  EXPECT_GT(Chance(StatedIn({{changed.text, 0}, {closed.text, 900}}), kMonday, {}), 0.5);
  const DatedText nine = {"Open until 9pm."};
  EXPECT_LT(
      Chance(StatedIn({nine, nine, {"It is no longer open until 9pm."}}), kMonday, Hours(11, 21)),
      0.5);
}

TEST(Trust, AStatedBreakSplitsTheDay) {
  EXPECT_EQ(Hours(11, 21).WithBreak(14 * 60, 17 * 60).shifts().size(), 2);
  for (const char* text : {"They are closed from 2pm to 5pm.", "Open Tue-Sun 11-2 and 5-9:30"}) {
    DayChances chances = Usual();
    Trust().Reweigh(StatedIn({{text}}), chances);
    std::vector<float> open(Week::kHours);
    chances.WriteProbabilities(absl::MakeSpan(open));
    EXPECT_GT(open[24 * kFriday + 12], 0.8) << text;
    EXPECT_LT(open[24 * kFriday + 15], 0.2) << text;
    EXPECT_GT(open[24 * kFriday + 19], 0.8) << text;
  }
}

TEST(Trust, ANamedDayOutranksAUsualOne) {
  const Stated stated = StatedIn({{"They close at 9pm, and at 10pm on Fridays."}});
  EXPECT_GT(Chance(stated, kMonday, Hours(11, 21)), 0.8);
  EXPECT_GT(Chance(stated, kFriday, Hours(11, 22)), 0.8);
}

TEST(Trust, AddsHoursThatNoListingHas) {
  EXPECT_GT(Chance(StatedIn({{"Open from 9:45am to 8:15pm."}}), kMonday, Hours(9.75, 20.25)), 0.6);
  EXPECT_GT(Chance(StatedIn({{"Open 24/7."}}), kMonday, Hours(0, 24)), 0.8);
}

TEST(Trust, LearnsWhetherReviewsAreRight) {
  const std::vector<Stated> restaurants(200, StatedIn({{"Closed on Mondays."}}, 20));
  const auto learned = [&](int first_day) {
    Trust trust;
    trust.Fit(
        restaurants, [&](size_t) { return Daily(11, 21, first_day); },
        [](size_t) { return Usual(); });
    return Chance(restaurants[0], kMonday, {}, trust);
  };
  EXPECT_GT(learned(1), 0.9);
  EXPECT_LT(learned(0), 0.1);
}

TEST(Trust, IsSurprisedOnlyByListingsThatTheReviewsContradict) {
  const DatedText closed = {"Closed on Mondays, and they close at 9pm."};
  const Trust trust;
  EXPECT_EQ(trust.Surprise(StatedIn({closed}, 30), Daily(11, 21, /*first_day=*/1)), 0);
  const float one = trust.Surprise(StatedIn({closed}, 30), Daily(11, 21));
  EXPECT_GT(one, 0);
  EXPECT_GT(trust.Surprise(StatedIn({closed}, 30), Daily(11, 23)), one);
  EXPECT_GT(trust.Surprise(StatedIn({closed, closed, closed}, 30), Daily(11, 21)), one);
}

TEST(Trust, KeepsEachDayADistributionWhateverIsSaid) {
  const std::vector<std::string> sentences = {
      "Closed on Mondays.",       "Now open daily.",        "Open 24 hours.",
      "No longer open 24 hours.", "They open at 11pm.",     "They close at 7am.",
      "Not open for lunch.",      "Only open on weekends.", "Open 5-2 Tue-Sun.",
      "They used to close at 9.", "Open 11-2 and 5-10."};
  std::mt19937 random(7);
  for (int round = 0; round < 200; ++round) {
    std::vector<DatedText> texts(1 + random() % 8);
    for (DatedText& text : texts) {
      text.text = sentences[random() % sentences.size()];
      if (random() % 3 > 0) text.day = random() % 2 == 0 ? random() % 100 : random() % 100'000;
    }
    DayChances chances = Usual();
    Trust().Reweigh(StatedIn(texts, random() % 20), chances);
    for (int day = 0; day < Week::kDays; ++day) {
      ASSERT_GE(std::ranges::min(chances.Of(day)), 0) << round;
      ASSERT_NEAR(std::reduce(chances.Of(day).begin(), chances.Of(day).end()), 1, 1e-4) << round;
    }
  }
}

}  // namespace
}  // namespace maitre
