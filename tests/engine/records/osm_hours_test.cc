#include "engine/records/osm_hours.h"

#include <random>

#include "tests/status_matchers.h"

namespace maitre {
namespace {

std::string Respelled(absl::string_view text) {
  const OsmHours hours = Ok(ParseOsmHours(text));
  return FormatOsmHours(hours.intervals, hours.unknown_days);
}

std::string Spell(const Intervals& intervals) {
  std::string text;
  for (const v1::Interval& each : intervals) text += each.ShortDebugString();
  return text;
}

TEST(OsmHoursTest, ReadsWeekdayRules) {
  EXPECT_EQ(Respelled("24/7"), "24/7");
  EXPECT_EQ(Respelled("Mo-Su 00:00-24:00"), "24/7");
  EXPECT_EQ(Respelled("9:00-17:00; We off;"), "Mo-Tu,Th-Su 09:00-17:00");
  EXPECT_EQ(Respelled("sa-mo, we 11:00 - 24:00"), "Mo,We,Sa-Su 11:00-24:00");
  EXPECT_EQ(Respelled("Mo-Tu 09:00-12:00; Tu 14:00-18:00"), "Mo 09:00-12:00; Tu 14:00-18:00");
  EXPECT_EQ(Respelled("Mo 09:00-12:00, Mo 14:00-18:00"), "Mo 09:00-12:00,14:00-18:00");
  EXPECT_EQ(Respelled("Tu 09:00-12:00; Mo unknown"), "Mo unknown; Tu 09:00-12:00");
}

TEST(OsmHoursTest, ASpillSurvivesAClosedDayAndIsWrittenWithAdditiveRules) {
  EXPECT_EQ(Respelled("Mo-Fr 11:00-14:30,17:00-22:00; Sa 12:00-02:00; Su off"),
            "Mo-Fr 11:00-14:30,17:00-22:00, Sa 12:00-02:00");
}

TEST(OsmHoursTest, RefusesAllElse) {
  for (const char* text : {"", "Mo", "Mo-", "Mo 9-17", "Mo 09:00-25:00", "Mo 18:00+", "PH off",
                           "Mo,PH off", "Jan-Mar 09:00-17:00", "sunrise-sunset", "Mo[1] off"}) {
    EXPECT_THAT(ParseOsmHours(text), Fails(absl::StatusCode::kInvalidArgument, "cannot be read"))
        << text;
  }
}

TEST(OsmHoursTest, AnyWeekComesBack) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    Week week;
    bool open = false;
    for (int hour = 0; hour < Week::kHours; ++hour) week.set_open(hour, open ^= random() % 12 == 0);
    const Intervals intervals = week.ToIntervals();
    EXPECT_EQ(Spell(Ok(ParseOsmHours(FormatOsmHours(intervals))).intervals), Spell(intervals));
  }
}

}  // namespace
}  // namespace maitre
