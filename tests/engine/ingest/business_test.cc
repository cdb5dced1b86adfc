#include "engine/records/business.h"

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
  EXPECT_EQ(OneLine(BusinessWith(
                R"("name": "Nook", "address": "1 Elm St", "city": " Aurora ", "state": "CO",)"
                R"("postal_code": 80010, "phone": null, "latitude": 39.5, "longitude": "−104",)"
                R"("time_zone": "America/Denver", "stars": 0, "menu": {"a": [1]})")),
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
        R"("Bars;Beer, Wine & Spirits; Thai;")", R"("{Bars,\"Beer, Wine & Spirits\",NULL,Thai}")",
        R"("['Bars', \"Beer, Wine & Spirits\", u'Th\\x61i']")"}) {
    EXPECT_THAT(BusinessWith(R"("categories": )" + form).categories(),
                ElementsAre("Bars", "Beer, Wine & Spirits", "Thai"));
  }
  for (const std::string form : {"null", "[]", R"("")", R"("None")", R"("{}")"}) {
    EXPECT_THAT(BusinessWith(R"("categories": )" + form).categories(), IsEmpty());
  }
}

TEST(BusinessTest, PartsMergeAndOnlyAnOverlapIsADuplicate) {
  const Imported read = Ok(ReadText(R"({"business_id": "b", "name": "Old", "categories": "Thai"}
{"business_id": "b", "city": "Mesa"}
{"business_id": "b", "name": "New", "categories": "Bars"})"));
  EXPECT_THAT(read.Records(),
              ElementsAre(R"(business_id: "b" name: "New" city: "Mesa" categories: "Bars")"));
  EXPECT_EQ(read.summary.duplicate_count(), 1);
}

TEST(BusinessTest, ChosenCategoriesDecideWhatIsARestaurant) {
  TestUpload upload;
  upload.start.add_categories("bakeries");
  upload.File("f", "business_id,categories\na,Food;Bakeries\nb,Restaurants\nc,\n");
  std::vector<bool> kept;
  const Imported read = Ok(upload.FinishAndRead());
  for (const v1::Business& each : read.businesses) {
    kept.push_back(IsRestaurant(each));
  }
  EXPECT_THAT(kept, ElementsAre(true, false, false));
}

TEST(BusinessTest, RefusesBadValues) {
  EXPECT_THAT(ReadFields(R"("latitude": 91)"), Refused("latitude is 91"));
  EXPECT_THAT(ReadFields(R"("longitude": "nan")"), Refused("longitude is nan"));
  EXPECT_THAT(ReadFields(R"("is_open": "maybe")"), Refused("is_open must be true"));
  EXPECT_THAT(ReadFields(R"("address": {"line": "Elm"})"), Refused("address=\"address.line\""));
  EXPECT_THAT(ReadFields(R"("categories": [{"a": "Thai"}])"), Refused("must be names"));
  EXPECT_THAT(ReadFields(R"("name": ")" + std::string(70'000, 'x') + "\""), Refused("64 KB"));
  EXPECT_THAT(ReadText(R"({"name": "Nook"})"), Refused("business_id is missing"));
}

TEST(HoursTest, EveryFormGivesTheSameHours) {
  for (
      const std::string form : {
          R"({"Friday": {"close": "02:00", "open": "17:00"}, "Monday": {"open": "08:00", "close": "14:30"}})",
          R"(["Monday 8:0-14:30", "Friday 17:0-2:0"])",
          R"({"Monday": "8:00-14:30", "Friday": "17:00-2:00"})",
          R"({"Monday": "8:0-14:30", "Tuesday": null, "Friday": "17:0-2:0", "Sunday": "Closed"})",
          R"({"Monday": "8am–2:30 PM", "Friday": "5:00 pm - 2:00:00 AM"})",
          R"([{"day": "MONDAY", "opens": "08:00", "closes": "14:30"}, "Fri 17:00-02:00"])",
          R"("Mo 08:00-14:30; Fr 17:00-02:00; Sa,Su off")",
          R"("Monday: 8:00-14:30; Friday: 17:00-2:00")",
          R"("{'Monday': '8:0-14:30', 'Tuesday': None, 'Friday': '17:0-2:0'}")",
          R"("{\"Monday 8:0-14:30\",\"Friday 17:0-2:0\"}")",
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

TEST(HoursTest, AnExportsMondayIsNoArtefact) {
  EXPECT_EQ(
      Spell(BusinessWith(R"("hours": ["Mon 0:0-0:0", "Fri 9:0-17:0"], "unknownDays": ["SUNDAY"])")),
      "SUN? MON00:00-00:00 FRI09:00-17:00");
}

TEST(HoursTest, ShiftsAddUpAcrossRowsAndFiles) {
  const std::string header = "business_id,day,opens,closes\n";
  const Imported read = Ok(
      TestUpload()
          .File("1",
                header +
                    "b,Friday,17:00:00,24:00:00\nc,Friday,9:00,17:00\nb,Monday,00:00:00,00:00:00\n")
          .File("2", header + "b,Friday,11:00:00,14:00:00\nb,Sunday,,\n")
          .FinishAndRead());
  EXPECT_EQ(Spell(read.businesses.at(0)), "MON? FRI11:00-14:00 FRI17:00-00:00");
  EXPECT_EQ(read.summary.duplicate_count(), 0);
  EXPECT_THAT(ReadText(header + "b,1,9:00,17:00\n"), Refused("--day-numbers"));
}

TEST(HoursTest, InferredOnesAreNeverListed) {
  for (const std::string mark : {R"("inferred": true)", R"("source": "Inferred")"}) {
    const Imported read = Ok(ReadFields(R"("opening_hours": "24/7", )" + mark));
    EXPECT_EQ(Spell(read.businesses.at(0)), "");
    EXPECT_EQ(read.summary.passed_over(0).kind(), "inferred hours");
  }
  EXPECT_EQ(Spell(BusinessWith(R"("opening_hours": "Su 24/7", "inferred": false)")),
            "SUN00:00-00:00");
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
  EXPECT_THAT(read(R"({"Funday": "9:00-17:00"})"), Refused("no day, time or word"));
  EXPECT_THAT(read(R"({"Monday": "9–5"})"), Refused("\"Monday 9–5\" cannot be read"));
  EXPECT_THAT(read(R"({"Monday": {"open": "9:00"}})"), Refused("needs \"open\" and \"close\""));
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
