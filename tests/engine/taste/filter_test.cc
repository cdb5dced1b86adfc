#include "engine/taste/serving/filter.h"

#include <random>

#include "absl/strings/str_cat.h"
#include "google/protobuf/text_format.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using enum Filter::Verdict;

template <typename Message>
Message Parsed(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

Filter::Verdict Judge(const std::string& filter, const std::string& business) {
  const auto asked = Parsed<v1::RestaurantFilter>(filter);
  return Ok(Filter::Check(asked)).Judge(Listing(Parsed<v1::Business>(business)));
}

std::string At(const std::string& day, const std::string& clock) {
  return "open_at_local_time { day: " + day + " clock: '" + clock + "' }";
}

TEST(Filter, ComparesWholeNamesInAnyCase) {
  const std::string cafe = "city: 'Montréal' categories: ['Cafés', 'Bars']";
  EXPECT_EQ(Judge("city: 'MONTRÉAL' categories: ['Thai', 'cafés']", cafe), kPasses);
  EXPECT_EQ(Judge("city: 'Mont'", cafe), kFails);
  EXPECT_EQ(Judge("categories: 'Bar'", cafe), kFails);
}

TEST(Filter, IgnoresAccentsSpacesAndPunctuationButNotWhatChangesAValue) {
  using Pairs = std::vector<std::pair<const char*, const char*>>;
  for (const auto& [a, b] : Pairs{{"San Martín", "SAN MARTIN"},
                                  {"St. John’s", "st johns"},
                                  {"Łódź", "lodz"},
                                  {"İzmir", "izmir"},
                                  {"Gießen", "GIESSEN"},
                                  {"Winston–Salem", "Winston-Salem"},
                                  {"Bar & Café", "bar+cafe"},
                                  {"outdoor_seating", "OutdoorSeating"},
                                  {"Ｔｈａｉ", "thai"}}) {
    EXPECT_EQ(NameKey(a), NameKey(b)) << a;
  }
  for (const auto& [a, b] : Pairs{{"กิน", "กน"}, {"かき", "かぎ"}, {"!", ""}, {"!", "?"}})
    EXPECT_NE(NameKey(a), NameKey(b)) << a;
  for (const auto& [a, b] :
       Pairs{{"Full-Bar", "full_bar"}, {"True", "true"}, {"$10–20", "$10 - 20"}})
    EXPECT_EQ(ValueKey(a), ValueKey(b)) << a;
  for (const auto& [a, b] : Pairs{{"$", "$$"},
                                  {"€€", "$$"},
                                  {"$ - $$", "$$$"},
                                  {"4.5", "45"},
                                  {"-1", "1"},
                                  {"A+", "A"},
                                  {"<10", ">10"},
                                  {"*", "**"}}) {
    EXPECT_NE(ValueKey(a), ValueKey(b)) << a;
  }
}

TEST(Filter, FailsARestaurantThatIsNeverOpenAtAnyTime) {
  EXPECT_EQ(Judge(At("FRIDAY", "19:00"), ""), kNoHours);
  EXPECT_EQ(Judge(At("FRIDAY", "19:00"), "never_open: true"), kFails);
  EXPECT_EQ(Judge("open_at_instant { seconds: 5 }", "never_open: true"), kFails);
}

TEST(Filter, MeasuresAcrossTheDateLine) {
  // One degree of the equator is 111.2 km.
  const std::string place = "latitude: 0 longitude: -179.5";
  EXPECT_EQ(Judge("near { longitude: 179.5 radius_km: 111.3 }", place), kPasses);
  EXPECT_EQ(Judge("near { longitude: 179.5 radius_km: 111.1 }", place), kFails);
  EXPECT_EQ(Judge("near { radius_km: 1 }", ""), kNoCoordinates);
  EXPECT_EQ(Judge("near { radius_km: 1 } city: 'Elsewhere'", ""), kFails);
}

TEST(Filter, ASummaryRulesOutOnlyWhatFails) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> spread(-1, 1);
  int ruled_out = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    v1::Business place;
    place.set_city(random() % 4 == 0 ? "Here" : "THERE");
    place.add_categories(absl::StrCat("Kind ", random() % 3));
    v1::RestaurantFilter asked;
    if (random() % 2 == 0) asked.set_city("there");
    if (random() % 2 == 0) asked.add_categories("kind 1");
    v1::RestaurantFilter::Circle& circle = *asked.mutable_near();
    circle.set_latitude(89 * spread(random));
    circle.set_longitude(179 * spread(random));
    circle.set_radius_km(1);
    if (trial % 10 != 0) {
      const double degrees = std::pow(10, -3 + 3 * spread(random));
      place.set_latitude(circle.latitude() + degrees * spread(random));
      place.set_longitude(circle.longitude() + degrees * spread(random));
      // Right on the edge, or well short of it.
      const double distance = Ok(Filter::Check(asked)).DistanceKm(Listing(place)).value();
      circle.set_radius_km(trial % 2 == 0 ? distance : distance / 2);
    }
    const Listing listing(place);
    const Filter filter = Ok(Filter::Check(asked));
    const Filter::Verdict verdict = filter.Judge(listing);
    const bool out = filter.RulesOut(ListingSummary::Of(listing));
    ASSERT_TRUE(!out || verdict == kFails) << asked.DebugString() << place.DebugString();
    ASSERT_TRUE(verdict != kNoCoordinates ||
                filter.MayLackData(ListingSummary::Of(listing), false));
    ruled_out += out;
  }
  EXPECT_GT(ruled_out, 1500);
}

TEST(Filter, GoesByListedHoursToTheMinute) {
  const std::string bar =
      "hours { day: SUNDAY opens: '17:45' closes: '01:10' } unknown_days: TUESDAY";
  EXPECT_EQ(Judge(At("SUNDAY", "17:44"), bar), kFails);
  EXPECT_EQ(Judge(At("SUNDAY", "17:45"), bar), kPasses);
  EXPECT_EQ(Judge(At("MONDAY", "01:09"), bar), kPasses);
  EXPECT_EQ(Judge(At("MONDAY", "01:10"), bar), kFails);
  EXPECT_EQ(Judge(At("TUESDAY", "20:00"), bar), kNoHours);
  EXPECT_EQ(Judge(At("WEDNESDAY", "00:30"), bar), kNoHours);
  EXPECT_EQ(Judge(At("WEDNESDAY", "12:00"), bar), kFails);
  EXPECT_EQ(Judge(At("SUNDAY", "20:00"), ""), kNoHours);
  EXPECT_EQ(Judge(At("SUNDAY", "20:00"), bar + " closed_for_good: true"), kFails);
}

TEST(Filter, JudgesAnInstantInTheRestaurantsZone) {
  const std::string winter = "open_at_instant { seconds: 1705366800 }";  // Tuesday, 01:00 UTC.
  const std::string summer = "open_at_instant { seconds: 1721091600 }";  // The same.
  const auto in = [](const std::string& zone) {
    return "hours { day: MONDAY opens: '17:30' closes: '18:30' } time_zone: '" + zone + "'";
  };
  EXPECT_EQ(Judge(winter, in("America/Denver")), kPasses);
  EXPECT_EQ(Judge(summer, in("America/Denver")), kFails);
  EXPECT_EQ(Judge(summer, in("America/Phoenix")), kPasses);
  for (const char* zone : {"", "Mars/Olympus", "localtime", "/etc/localtime"})
    EXPECT_EQ(Judge(winter, in(zone)), kNoTimeZone) << zone;
}

TEST(Filter, RefusesWhatMakesNoSense) {
  for (const std::string& text :
       {At("MONDAY", "24:00"), At("MONDAY", "7pm"), At("DAY_UNSPECIFIED", "12:00"),
        std::string("near { latitude: 91 radius_km: 1 }"), std::string("near { radius_km: nan }"),
        std::string("near {}")}) {
    EXPECT_THAT(Filter::Check(Parsed<v1::RestaurantFilter>(text)).status(),
                Fails(absl::StatusCode::kInvalidArgument, "filter."))
        << text;
  }
}

TEST(OpeningHours, AgreesWithAWeekAtHalfPast) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 200; ++trial) {
    Intervals intervals;
    for (int i = 0; i < 4; ++i) {
      v1::Interval& interval = *intervals.Add();
      interval.set_day(static_cast<v1::Day>(v1::MONDAY + random() % 7));
      interval.set_opens(FormatClock(15 * (random() % 96)));
      interval.set_closes(FormatClock(15 * (random() % 96)));
    }
    const Week week = Week::FromIntervals(intervals);
    const OpeningHours hours(intervals);
    for (int hour = 0; hour < Week::kHours; ++hour)
      ASSERT_EQ(hours.OpenAt(60 * hour + 30), week.open(hour));
  }
}

}  // namespace
}  // namespace maitre
