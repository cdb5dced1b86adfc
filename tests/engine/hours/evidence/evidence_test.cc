#include "engine/hours/evidence/evidence.h"

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/engine/hours/statements/reviews.h"

namespace maitre {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

Evidence For(const std::vector<DatedText>& texts, const WeekHours& week) {
  const Snapshot snapshot = SnapshotOf(texts);
  return FindEvidence(RemarksOf(snapshot, /*visits=*/true), snapshot.ReviewsOf(0), week,
                      std::vector<float>(Week::kHours, 0.5));
}

std::vector<std::string> Sentences(const Quotes& quotes) {
  std::vector<std::string> sentences;
  for (const v1::Quote& quote : quotes) sentences.push_back(quote.sentence());
  return sentences;
}

TEST(Evidence, SupportsOnlyTheWeeksThatBearItOut) {
  const std::pair<std::string, WeekHours> weeks[] = {
      {"bar", Daily(17, 26)},
      {"bistro", Daily(11, 21, /*first_day=*/1)},
      {"cafe", Daily(7, 14)},
      {"diner", Daily(0, 24)},
  };
  const std::pair<const char*, const char*> cases[] = {
      {"They are open until 2am on Fridays.", "bar"},
      {"The kitchen closes at 9.", "bistro"},
      {"It closes at 2pm, so hurry.", "cafe"},
      {"It doesn't open until 5.", "bar"},
      {"Open from 11am to 9pm.", "bistro"},
      {"Open from 11am to 11pm.", ""},
      {"Closed on Mondays!", "bistro"},
      {"I wish it were open on Monday.", "bistro"},
      {"They are closed on Sundays.", ""},
      {"Open 24 hours.", "diner"},
      {"Sadly it is not open 24 hours.", ""},
      {"I love that it stays open late.", "bar diner"},
      {"It is not open for lunch.", "bar"},
      {"We rolled in at 1am.", "bar diner"},
      {"We rolled in at 4am and it was closed.", "bar bistro cafe"},
      {"We came for breakfast.", "cafe diner"},
      {"Monday night was quiet.", "bar diner"},
      {"Perfect late night noodles.", "bar diner"},
      {"We went on a Monday.", "bar cafe diner"},
      // Words of time that tell of no hours.
      {"The waiter took our coats and poured some water.", ""},
      {"The dinner rolls were stale.", ""},
      {"I had the midnight porter.", ""},
      {"We came for the Midnight Porter and the Sunday Gravy.", ""},
      {"Try the late night burger.", ""},
      {"We found open stools by the breakfast bar.", ""},
      {"I was ill for 24 hours.", ""},
      {"It is close to the Monday market.", ""},
      {"Our starters came late.", ""},
      {"I ate the leftovers for breakfast.", ""},
      {"I have never been here for lunch.", ""},
      {"We will come for brunch some day.", ""},
  };
  for (const auto& [sentence, expected] : cases) {
    std::string supported;
    for (const auto& [name, week] : weeks) {
      if (!For({{sentence}}, week).supporting.empty())
        supported += (supported.empty() ? "" : " ") + name;
    }
    EXPECT_EQ(supported, expected) << sentence;
  }
}

TEST(Evidence, SpeaksForAClosingEvenAsTheWeekWraps) {
  EXPECT_EQ(For({{"On Sunday they close at 2am."}}, Daily(17, 26)).supporting.size(), 1);
  EXPECT_EQ(For({{"On Sunday they close at 2am."}}, Daily(17, 25)).contradicting.size(), 1);
}

TEST(Evidence, QuotesBothSidesWithTheirDates) {
  const Evidence evidence = For({{"Lovely. We came on a Monday.", 10},
                                 {""},
                                 {"They close at 9:30pm. Open at 11, too.", 20},
                                 {"This place has closed down."}},
                                Daily(11, 21, /*first_day=*/1));
  EXPECT_THAT(Sentences(evidence.supporting), ElementsAre("Open at 11, too."));
  EXPECT_THAT(
      Sentences(evidence.contradicting),
      ElementsAre("They close at 9:30pm.", "This place has closed down.", "We came on a Monday."));
  EXPECT_EQ(evidence.contradicting[0].review_id(), "0002");
  EXPECT_EQ(evidence.contradicting[0].date().seconds(), 20 * 86400);
  EXPECT_FALSE(evidence.contradicting[1].has_date());
}

TEST(Evidence, PrefersNewSentencesAndNewFacts) {
  const Evidence evidence =
      For({{"They close at 9pm.", 0}, {"It closes at 9pm, sadly.", 700}, {"They open at 11am.", 0}},
          Daily(11, 21));
  EXPECT_THAT(Sentences(evidence.supporting),
              ElementsAre("It closes at 9pm, sadly.", "They open at 11am.", "They close at 9pm."));
}

TEST(Evidence, SaysNothingOfAnUnknownDayOrOfAKitchenThatClosesFirst) {
  WeekHours week = Daily(11, 26);
  week[0].reset();
  const Evidence evidence = For({{"Closed on Mondays. The kitchen closes at 10pm."}}, week);
  EXPECT_THAT(evidence.supporting, IsEmpty());
  EXPECT_THAT(evidence.contradicting, IsEmpty());
}

}  // namespace
}  // namespace maitre
