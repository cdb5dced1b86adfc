#include "engine/records/osm_hours.h"

#include "engine/records/hours_text/read_hours.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

TEST(OsmHoursTest, OnlyAWeekWithASpillIsWrittenWithAdditiveRules) {
  const auto respelled = [](const char* text) {
    return FormatOsmHours(Ok(ReadHours(text)).intervals);
  };
  EXPECT_EQ(respelled("Mo-Fr 11:00-14:30,17:00-22:00; Sa 12:00-02:00; Su off"),
            "Mo-Fr 11:00-14:30,17:00-22:00, Sa 12:00-02:00");
  EXPECT_EQ(respelled("Mo-Fr 11:00-22:00, Sa 12:00-00:00"), "Mo-Fr 11:00-22:00; Sa 12:00-24:00");
}

}  // namespace
}  // namespace maitre
