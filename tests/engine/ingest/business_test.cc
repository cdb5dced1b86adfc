#include "absl/strings/str_join.h"
#include "tests/engine/ingest/test_upload.h"

namespace maitre {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

absl::StatusOr<Imported> ReadFields(const std::string& fields) {
  return ReadText(R"({"business_id": "b", )" + fields + "}");
}

v1::Business BusinessWith(const std::string& fields) {
  return Ok(ReadFields(fields)).businesses.at(0);
}

std::string Spell(const v1::Business& business) {
  std::vector<std::string> parts;
  for (const int day : business.unknown_days())
    parts.push_back(v1::Day_Name(day).substr(0, 3) + "?");
  for (const v1::Interval& each : business.hours()) {
    parts.push_back(v1::Day_Name(each.day()).substr(0, 3) + each.opens() + "-" + each.closes());
  }
  return absl::StrJoin(parts, " ");
}

std::string Hours(const std::string& json) { return Spell(BusinessWith(R"("hours": )" + json)); }

TEST(BusinessTest, KeepsItsFieldsAndIgnoresOthers) {
  EXPECT_EQ(
      BusinessWith(R"("name": "Nook", "address": "1 Elm St", "city": "Aurora", "state": "CO",)"
                   R"("postal_code": 80010, "phone": null, "latitude": 39.5, "longitude": "-104",)"
                   R"("time_zone": "America/Denver", "stars": 0, "attributes": {"a": [1]})")
          .ShortDebugString(),
      R"(business_id: "b" name: "Nook" address: "1 Elm St" city: "Aurora" state: "CO" )"
      R"(postal_code: "80010" latitude: 39.5 longitude: -104 time_zone: "America/Denver")");
}

TEST(BusinessTest, KnowsEachSpellingOfClosedForGood) {
  for (const char* field : {R"("open": false)", R"("is_open": 0)", R"("is_open": "0")"}) {
    EXPECT_TRUE(BusinessWith(field).closed_for_good()) << field;
  }
  for (const char* field : {R"("open": true)", R"("is_open": 1.0)", R"("is_open": null)"}) {
    EXPECT_FALSE(BusinessWith(field).closed_for_good()) << field;
  }
}

TEST(BusinessTest, SplitsAFullAddress) {
  const auto parts = [](const std::string& full) {
    const v1::Business business =
        BusinessWith(R"("city": "Mesa", "full_address": ")" + full + "\"");
    return business.address() + "|" + business.postal_code();
  };
  EXPECT_EQ(parts(R"(9 Elm St\nSte 100\nMesa, AZ 85201)"), "9 Elm St, Ste 100|85201");
  EXPECT_EQ(parts(R"(12345 Elm St\nMesa, AZ)"), "12345 Elm St|");
  EXPECT_EQ(parts("Mesa, AZ 85201"), "|85201");
  EXPECT_EQ(parts("Highway 60"), "Highway 60|");
  EXPECT_EQ(parts(R"(1 Rue A\nLaval, QC H7T 1C8)"), "1 Rue A|H7T 1C8");
  EXPECT_EQ(parts(R"(Weg 2\n76133 Karlsruhe)"), "Weg 2|76133");
}

TEST(BusinessTest, ReadsEachFormOfCategories) {
  for (const std::string form :
       {R"(["Bars", "Beer, Wine & Spirits", "Thai"])", R"("Bars, Beer, Wine & Spirits,Thai")",
        R"("Bars;Beer, Wine & Spirits; Thai;")"}) {
    EXPECT_THAT(BusinessWith(R"("categories": )" + form).categories(),
                ElementsAre("Bars", "Beer, Wine & Spirits", "Thai"));
  }
  for (const std::string form : {"null", "[]", R"("")", R"("None")"}) {
    EXPECT_THAT(BusinessWith(R"("categories": )" + form).categories(), IsEmpty());
  }
}

TEST(BusinessTest, RefusesBadValues) {
  EXPECT_THAT(ReadFields(R"("latitude": 91)"), Refused("latitude is 91"));
  EXPECT_THAT(ReadFields(R"("longitude": "nan")"), Refused("longitude is nan"));
  EXPECT_THAT(ReadFields(R"("is_open": "maybe")"), Refused("is_open must be true"));
  EXPECT_THAT(ReadFields(R"("address": {"street": "Elm"})"), Refused("address must be one value"));
  EXPECT_THAT(ReadFields(R"("categories": [{"title": "Thai"}])"), Refused("categories: expected"));
  EXPECT_THAT(ReadFields(R"("name": ")" + std::string(70'000, 'x') + "\""), Refused("64 KB"));
  EXPECT_THAT(ReadText(R"({"name": "Nook"})"), Refused("business_id is missing"));
}

TEST(HoursTest, EveryYelpFormGivesTheSameHours) {
  for (
      const std::string form : {
          R"({"Friday": {"close": "02:00", "open": "17:00"}, "Monday": {"open": "08:00", "close": "14:30"}})",
          R"(["Monday 8:0-14:30", "Friday 17:0-2:0"])",
          R"({"Monday": "8:00-14:30", "Friday": "17:00-2:00"})",
          R"({"Monday": "8:0-14:30", "Tuesday": null, "Friday": "17:0-2:0", "Sunday": "Closed"})",
      }) {
    EXPECT_EQ(Hours(form), "MON08:00-14:30 FRI17:00-02:00") << form;
  }
}

TEST(HoursTest, ADayMayHaveSeveralShifts) {
  for (const std::string form : {R"(["Monday 17:0-22:0", "Monday 11:0-14:0", "Monday 11:0-14:0"])",
                                 R"({"mon": "11:00 - 14:00, 17:00 - 22:00"})",
                                 R"({"Monday": ["11:00-14:00", "17:00-22:00"]})"}) {
    EXPECT_EQ(Hours(form), "MON11:00-14:00 MON17:00-22:00") << form;
  }
}

TEST(HoursTest, NoneAtAllIsUnknown) {
  for (const std::string form : {"{}", "[]", "null", R"("None")"}) EXPECT_EQ(Hours(form), "");
}

TEST(HoursTest, ZeroToZeroIsUnknownOnlyOnMondayBesideOrdinaryDays) {
  EXPECT_EQ(Hours(R"({"Monday": "0:0-0:0", "Friday": "9:0-17:0"})"), "MON? FRI09:00-17:00");
  EXPECT_EQ(Hours(R"({"Monday": "0:0-0:0"})"), "MON00:00-00:00");
  EXPECT_EQ(Hours(R"({"Monday": "0:0-0:0", "Friday": "0:0-0:0"})"),
            "MON00:00-00:00 FRI00:00-00:00");
  EXPECT_EQ(Hours(R"({"Monday": "9:0-17:0", "Friday": "0:0-0:0"})"),
            "MON09:00-17:00 FRI00:00-00:00");
  EXPECT_EQ(Hours(R"({"Monday": "0:00-24:00", "Friday": "9:0-17:0"})"),
            "MON00:00-00:00 FRI09:00-17:00");
}

TEST(HoursTest, CountsSuspiciousOnes) {
  const auto suspicious = [](const std::string& times) {
    return Ok(ReadFields(R"("hours": {"Friday": ")" + times + "\"}"))
        .summary.businesses_with_suspicious_hours();
  };
  for (const char* times : {"23:00-23:00", "11:00-08:30"}) EXPECT_EQ(suspicious(times), 1) << times;
  for (const char* times : {"0:0-0:0", "7:00-4:00", "22:00-08:00", "9:00-17:00"}) {
    EXPECT_EQ(suspicious(times), 0) << times;
  }
}

TEST(HoursTest, RefusesWhatItCannotRead) {
  const auto read = [](const std::string& json) { return ReadFields(R"("hours": )" + json); };
  EXPECT_THAT(read(R"({"Funday": "9:00-17:00"})"), Refused("do not begin with a day"));
  EXPECT_THAT(read(R"({"Monday": "9am-5pm"})"), Refused("\"Monday 9am-5pm\" are not in the form"));
  EXPECT_THAT(read(R"({"Monday": "9:00-25:00"})"), Refused("not in the form"));
  EXPECT_THAT(read(R"({"Monday": {"open": "9:00"}})"), Refused("needs \"open\" and \"close\""));
  EXPECT_THAT(read(R"("Mo-Fr 09:00-17:00")"), Refused("hours must be given by day"));
}

TEST(HoursTest, TypedHoursGetTheSameSpellingAndChecks) {
  v1::Business business;
  business.set_business_id("b");
  v1::Interval& interval = *business.add_hours();
  interval.set_opens("8:0");
  interval.set_closes("24:00");
  const auto read = [&] { return TestUpload().Record(business).FinishAndRead(); };
  EXPECT_THAT(read(), Refused("records: business 1: hours need a day"));
  interval.set_day(v1::SUNDAY);
  EXPECT_EQ(Spell(Ok(read()).businesses.at(0)), "SUN08:00-00:00");
  business.add_unknown_days(v1::SUNDAY);
  EXPECT_THAT(read(), Refused("also in unknown_days"));
  business.clear_unknown_days();
  interval.set_closes("late");
  EXPECT_THAT(read(), Refused("\"late\""));
}

}  // namespace
}  // namespace maitre
