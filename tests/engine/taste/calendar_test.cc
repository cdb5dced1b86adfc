#include "engine/taste/history/calendar.h"

#include <gtest/gtest.h>

namespace maitre {
namespace {

constexpr uint32_t kFirst = 16000;
constexpr uint32_t kLast = 17000;

Calendar::Counts TwentyADay() {
  Calendar::Counts counts;
  for (uint32_t day = kFirst; day <= kLast; ++day) counts.Add(day, 20);
  return counts;
}

TEST(Calendar, CountsDaysBackFromTheNewest) {
  const Calendar calendar(TwentyADay());
  EXPECT_EQ(calendar.AgeOf(kLast - 30), 30);
  EXPECT_EQ(calendar.oldest_age(), kLast - kFirst);
  EXPECT_EQ(calendar.AgeOf(kLast + 500), 0);
  EXPECT_EQ(calendar.AgeOf(0), (kLast - kFirst) / 2) << "with no date";
}

TEST(Calendar, AFewFarDatesAgeNothing) {
  for (const uint32_t far : {kLast + 4000, 2'900'000U, uint32_t{INT32_MAX}}) {
    Calendar::Counts counts = TwentyADay();
    counts.Add(far, 3);
    const Calendar calendar(counts);
    EXPECT_EQ(calendar.AgeOf(kLast - 30), 30);
    EXPECT_EQ(calendar.AgeOf(far), 0);
  }
}

TEST(Calendar, ACrowdedDayAfterYearsOfSilenceAddsAMonth) {
  for (const int crowd : {5000, 5'000'000}) {
    Calendar::Counts counts = TwentyADay();
    counts.Add(kLast + 4000, crowd);
    EXPECT_LE(Calendar(counts).AgeOf(kLast), 30);
  }
}

TEST(Calendar, KeepsRoundedYearsApartOnceDailyActivityFollows) {
  Calendar::Counts counts;
  for (uint32_t year = 0; year < 5; ++year) counts.Add(kFirst + 365 * year, 1000);
  for (uint32_t day = 0; day < 50; ++day) counts.Add(kFirst + 2000 + day, 10);
  const Calendar calendar(counts);
  EXPECT_EQ(calendar.AgeOf(kFirst) - calendar.AgeOf(kFirst + 365), 365);
}

TEST(Calendar, MovesOnWithAnOrdinaryDay) {
  Calendar::Counts counts = TwentyADay();
  const Calendar before(counts);
  counts.Add(kLast, 1);
  EXPECT_TRUE(Calendar(counts).AgreesWith(before, counts));
  counts.Add(kLast + 1, 20);
  EXPECT_FALSE(Calendar(counts).AgreesWith(before, counts));
  EXPECT_EQ(Calendar(counts).AgeOf(kLast), 1);
}

TEST(Calendar, KeepsYearsApartWhenDatesAreRoundedToThem) {
  Calendar::Counts counts;
  for (uint32_t year = 0; year < 5; ++year) counts.Add(kFirst + 365 * year, 1000);
  EXPECT_EQ(Calendar(counts).AgeOf(kFirst + 365 * 3), 365);
}

TEST(Calendar, HasNoAgesWithoutDates) {
  Calendar::Counts counts;
  counts.Add(0, 1000);
  EXPECT_EQ(Calendar(counts).AgeOf(0), 0);
  EXPECT_EQ(Calendar(counts).oldest_age(), 0);
}

}  // namespace
}  // namespace maitre
