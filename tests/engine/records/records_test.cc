#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "engine/records/business.h"
#include "engine/records/sha256.h"
#include "engine/records/snapshot.h"
#include "engine/records/week.h"

namespace maitre {
namespace {

using ::testing::ElementsAre;

std::vector<int> OpenHours(v1::Day day, const char* opens, const char* closes) {
  Intervals intervals;
  v1::Interval& interval = *intervals.Add();
  interval.set_day(day);
  interval.set_opens(opens);
  interval.set_closes(closes);
  const Week week = Week::FromIntervals(intervals);
  std::vector<int> hours;
  for (int hour = 0; hour < Week::kHours; ++hour) {
    if (week.open(hour)) hours.push_back(hour);
  }
  return hours;
}

TEST(Clock, ReadsShortFormsAndRefusesTheRest) {
  EXPECT_EQ(ParseClock("8:0"), 480);
  EXPECT_EQ(ParseClock("23:59"), 1439);
  EXPECT_EQ(ParseClock("24:00"), 0);
  for (const char* bad : {"", "8", ":30", "24:01", "8:60", "-1:00", "+8:00", "8:00pm"}) {
    EXPECT_EQ(ParseClock(bad), std::nullopt) << bad;
  }
}

TEST(Week, AnHourIsOpenWhenHalfPastIs) {
  EXPECT_THAT(OpenHours(v1::MONDAY, "11:30", "13:30"), ElementsAre(11, 12));
  EXPECT_THAT(OpenHours(v1::MONDAY, "11:31", "13:31"), ElementsAre(12, 13));
}

TEST(Week, SundayNightWrapsToMonday) {
  EXPECT_THAT(OpenHours(v1::SUNDAY, "23:00", "02:00"), ElementsAre(0, 1, 167));
}

TEST(Week, EqualTimesMeanAWholeDay) {
  EXPECT_EQ(OpenHours(v1::FRIDAY, "06:00", "06:00").size(), 24);
}

TEST(Week, IntervalsGiveAnyWeekBack) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    Week week;
    bool open = trial % 2 == 0;
    for (int hour = 0; hour < Week::kHours; ++hour) {
      if (random() % (2 + trial) == 0) open = !open;
      week.set_open(hour, open);
    }
    EXPECT_EQ(Week::FromIntervals(week.ToIntervals()), week) << trial;
  }
}

TEST(Business, OnlyOtherTopLevelCategoriesRuleOutARestaurant) {
  const auto with = [](std::vector<std::string> categories) {
    v1::Business business;
    business.mutable_categories()->Assign(categories.begin(), categories.end());
    return IsRestaurant(business);
  };
  EXPECT_TRUE(with({}));
  EXPECT_TRUE(with({"Mexican"}));
  EXPECT_TRUE(with({"Nightlife", "Restaurants"}));
  EXPECT_FALSE(with({"Dentists", "Health & Medical"}));
}

TEST(Sha256, MatchesTheStandardAndStartsAfresh) {
  Sha256 sha;
  sha.Add("earlier");
  sha.Finish();
  sha.Add("a");
  sha.Add("bc");
  EXPECT_EQ(Sha256::Hex(sha.Finish()),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Snapshot, SortsRecordsAndDropsReviewsOfUnknownBusinesses) {
  Snapshot::Builder builder;
  builder.Add(Review{.key = "3", .business_id = "b"});
  builder.Add(Review{.key = "0", .business_id = "nowhere"});
  builder.Add(Review{.key = "2", .business_id = "b"});
  builder.Add(Review{.key = "9", .business_id = "-a"});
  for (const char* id : {"b", "c", "-a"}) {
    v1::Business business;
    business.set_business_id(id);
    builder.Add(business);
  }
  const Snapshot snapshot = std::move(builder).Build();

  std::vector<absl::string_view> keys;
  for (const Review& review : snapshot.reviews()) keys.push_back(review.key);
  EXPECT_THAT(keys, ElementsAre("9", "2", "3"));
  EXPECT_EQ(snapshot.ReviewsOf(snapshot.Find("b").value()).size(), 2);
  EXPECT_TRUE(snapshot.ReviewsOf(snapshot.Find("c").value()).empty());
  EXPECT_EQ(snapshot.Find("B"), std::nullopt);
}

}  // namespace
}  // namespace maitre
