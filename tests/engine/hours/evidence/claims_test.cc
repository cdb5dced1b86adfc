#include "engine/hours/evidence/claims.h"

#include <string>

#include "engine/text/corpus.h"
#include "gtest/gtest.h"
#include "maitre/views.h"

namespace maitre {
namespace {

// From Monday + `first_day` to Sunday. Hours after 24 are of the next morning.
Week Daily(int opens, int closes, int first_day = 0) {
  Week week;
  for (int day = first_day; day < Week::kDays; ++day) {
    for (int hour = opens; hour < closes; ++hour) week.set_open((24 * day + hour) % Week::kHours);
  }
  return week;
}

std::vector<Claim> Claims(const char* sentence, const Week& week) {
  Snapshot::Builder builder;
  builder.Add(v1::Business());
  builder.Add(Review{.text = sentence});
  const Snapshot snapshot = std::move(builder).Build();
  const Corpus corpus(snapshot, {0});
  return ClaimReader(corpus.view()).InSupportOf(week, sdk::TokensOf(corpus.view().reviews[0]));
}

TEST(Claims, SupportOnlyTheWeeksThatBearThemOut) {
  const std::pair<std::string, Week> weeks[] = {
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
      {"We rolled in at 4am and it was closed.", ""},
      {"We came for breakfast.", "cafe diner"},
      {"Monday night was quiet.", "bar diner"},
      {"Perfect late night noodles.", "bar diner"},
      {"We went on a Monday.", "bar cafe diner"},
      // Words of time that tell of no hours.
      {"The waiter took our coats and poured some water.", ""},
      {"The dinner rolls were stale.", ""},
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
      if (!Claims(sentence, week).empty()) supported += (supported.empty() ? "" : " ") + name;
    }
    EXPECT_EQ(supported, expected) << sentence;
  }
}

TEST(Claims, SpeakForTheHoursAroundAClosingEvenAsTheWeekWraps) {
  const std::vector<Claim> claims = Claims("On Sunday they close at 2am.", Daily(17, 26));
  ASSERT_EQ(claims.size(), 1);
  EXPECT_EQ(claims[0].hours, (std::vector{1, 2}));
}

}  // namespace
}  // namespace maitre
