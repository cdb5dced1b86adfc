// Files whose columns could be misread.
#include <map>

#include "engine/records/osm_hours.h"
#include "tests/engine/ingest/test_upload.h"

namespace maitre {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

absl::StatusOr<Imported> Read(const std::vector<std::string>& files,
                              const std::map<std::string, std::string>& columns = {}) {
  TestUpload upload;
  upload.start.mutable_columns()->insert(columns.begin(), columns.end());
  for (const std::string& file : files) upload.File("f", file);
  return upload.FinishAndRead();
}

std::string HoursIn(const std::vector<std::string>& files) {
  return FormatOsmHours(Ok(Read(files)).businesses.at(0).hours());
}

TEST(LayoutTest, AReviewsOwnIdIsNeverItsBusiness) {
  const std::string businesses = "id,name\n2,Hut\n";
  for (const std::string reviews :
       {"id,business_id,text\n1,2,Good\n", R"({"id": 1, "business_id": 2, "text": "Good"})"}) {
    const Imported read = Ok(Read({businesses, reviews}, {{"business_id", "id"}}));
    EXPECT_EQ(read.businesses.at(0).business_id(), "2");
    EXPECT_EQ(read.reviews.at(0).business_id(), "2");
    EXPECT_THAT(Read({reviews}, {{"business_id", "id"}}), Refused("also has business_id"));
  }
  const Imported read =
      Ok(Read({businesses, "id,place_id,text\n1,2,Good\n"}, {{"business_id", "id"}}));
  EXPECT_EQ(read.reviews.at(0).business_id(), "2");
}

TEST(LayoutTest, AChosenColumnWinsAndMayBeAPath) {
  const Imported read = Ok(Read(
      {R"({"business_id": "a", "stars": 1, "text": "Bad", "v": {"place": "b", "marks": [3, 5]}, )"
       R"("Note [v. 2]": "Good"})"},
      {{"business_id", "v.place"},
       {"stars", "v.marks.1"},
       {"text", "Note [v. 2]"},
       {"review_id", "{business_id}-{stars}"}}));
  EXPECT_THAT(read.Records(),
              ElementsAre(R"(review_id: "a-1" business_id: "b" stars: 5 text: "Good")"));
}

TEST(LayoutTest, AFileOfOneRestaurantsReviewsIsGivenItsId) {
  for (const std::string file :
       {"Reviews\n\nrating,comment\n5,Good\n",
        R"({"reviews": [{"id": "r", "rating": 5, "text": "Good"}], "total": 1})"}) {
    EXPECT_THAT(Read({file}), Refused("--column business_id="));
    EXPECT_EQ(Ok(Read({file}, {{"business_id", "=b.1"}})).reviews.at(0).business_id(), "b.1");
  }
}

TEST(LayoutTest, AChoiceForReviewsLeavesBusinessesAlone) {
  const Imported read =
      Ok(Read({"business_id,name,categories\nb,Nook,Thai\n", "business_id,name,stars\nb,Al,5\n"},
              {{"user_id", "name"}}));
  EXPECT_EQ(read.businesses.at(0).name(), "Nook");
  EXPECT_EQ(read.reviews.at(0).user_id(), "Al");
}

TEST(LayoutTest, AReviewersNameNeverBecomesTheBusinesss) {
  const Imported read = Ok(Read({"business_id,name,stars,review_text\nb,Alice,5,Lovely\n"}));
  EXPECT_THAT(read.businesses, IsEmpty());
  EXPECT_EQ(read.reviews.at(0).text(), "Lovely");
  EXPECT_THAT(read.summary.unread_columns().at(0).names(), ElementsAre("name"));
  EXPECT_THAT(Read({"business_id,name,stars,opinion\nb,Alice,5,Lovely\n"}), Refused("reviewer's"));
  EXPECT_EQ(Ok(Read({"restaurant_id,name,restaurant_name,rating,review\nb,Alice,Nook,5,Good\n"}))
                .businesses.at(0)
                .name(),
            "Nook");
}

TEST(LayoutTest, ARestaurantsNameDoesNotMakeTheReviewersCityItsOwn) {
  const Imported read =
      Ok(Read({"business_id,restaurant_name,city,text\nb,Nook,Ashby,Good\nb,Nook,Mesa,Bad\n"}));
  EXPECT_EQ(OneLine(read.businesses.at(0)), R"(business_id: "b" name: "Nook")");
  EXPECT_EQ(read.reviews.size(), 2);
}

TEST(LayoutTest, AWrapperMayHaveAnyKey) {
  for (const std::string key : {"data", "content", "reviews"}) {
    EXPECT_EQ(Ok(Read({"{\"" + key + R"(": [{"business_id": "b", "stars": 4}], "page": 1})"}))
                  .reviews.size(),
              1);
  }
}

TEST(LayoutTest, AShiftWithNoEndMakesItsDayUnknown) {
  const Imported read =
      Ok(Read({"business_id,day,hours\nb,Mon,12:00-14:00\nb,Mon,17:00+\nb,Tue,9:00-17:00\n"}));
  EXPECT_THAT(read.businesses.at(0).unknown_days(), ElementsAre(v1::MONDAY));
  EXPECT_EQ(FormatOsmHours(read.businesses.at(0).hours()), "Tu 09:00-17:00");
}

TEST(LayoutTest, ASideTablesOwnIdIsNotItsBusiness) {
  const std::string shifts =
      "id,restaurant_id,day_of_week,open_time,close_time\n1,b,Monday,900.0,2200.0\n";
  const std::string expected =
      OneLine(Ok(Read({"business_id,name,hours\nb,Nook,Mo 09:00-22:00\n"})).businesses.at(0));
  EXPECT_THAT(Ok(Read({"business_id,name\nb,Nook\n", shifts})).Records(), ElementsAre(expected));
  EXPECT_THAT(Ok(Read({"id,name\nb,Nook\n", shifts}, {{"business_id", "id"}})).Records(),
              ElementsAre(expected));
  EXPECT_THAT(
      Read({"id,restaurant_id,customer_id,name,phone\n1,b,7,Al,555\n"}, {{"business_id", "id"}}),
      Refused("--event-kind booking"));
}

TEST(LayoutTest, DaysBesideTimesAreNeverIgnored) {
  for (const std::string file :
       {"business_id,name,days_open,hours\nb,Nook,Tue-Sun,11:00-22:00\n",
        "business_id,name,hours,closed_days\nb,Nook,11:00-22:00,Monday\n"}) {
    EXPECT_EQ(HoursIn({file}), "Tu-Su 11:00-22:00") << file;
  }
  for (const std::string file : {"business_id,name,opening_time,closing_time\nb,Nook,11:00,22:00\n",
                                 "business_id,name,hours,closed_days\nb,Nook,11:00-22:00,None\n"}) {
    EXPECT_EQ(HoursIn({file}), "Mo-Su 11:00-22:00") << file;
  }
  EXPECT_THAT(Read({"business_id,jour,hours\nb,lundi,11:00-22:00\nb,mardi,9:00-17:00\n"}),
              Refused("--column day=NAME"));
  for (const std::string second : {"opens2,closes2", "dinner_open,dinner_close"}) {
    EXPECT_THAT(
        Read({"business_id,day,opens,closes," + second + "\nb,Mon,11:00,14:00,17:00,22:00\n"}),
        Refused("another shift"));
  }
}

TEST(LayoutTest, ClosedIsAboutTheDayOnlyInARowForDays) {
  EXPECT_TRUE(Ok(Read({"business_id,name,closed\nb,Nook,1\n"})).businesses.at(0).closed_for_good());
  EXPECT_FALSE(Ok(Read({"business_id,day,hours,closed\nb,Mon,9:00-17:00,1\n"}))
                   .businesses.at(0)
                   .closed_for_good());
}

TEST(LayoutTest, ADishOrAReviewerDoesNotRenameARestaurant) {
  const std::string businesses = "business_id,name\nb,Nook\n";
  for (const std::string other : {"restaurant_id,name,price,category\nb,Soup,4,Starters\n",
                                  "business_id,user_id,name,stars,address\nb,u,Al,5,1 Elm St\n"}) {
    EXPECT_THAT(Read({businesses, other}), Refused("is called both"));
    EXPECT_THAT(Read({other, businesses}), Refused("is called both"));
  }
  EXPECT_EQ(Ok(Read({"restaurant_id,name,cuisine,rating,review\nb,Nook,Thai,4,Good\n"}))
                .businesses.at(0)
                .name(),
            "Nook");
}

TEST(LayoutTest, CommonNamesNeedNoOption) {
  EXPECT_EQ(
      Ok(Read(
             {"id,name,cuisine,lat,lng,zip\nb,Nook,Thai,1,2,05001\n",
              "id,restaurant_id,customer_id,rating,comment,created_at\n1,b,u,4,Good,2024-03-09\n"}))
          .Records(),
      Ok(Read(
             {"business_id,name,categories,latitude,longitude,postal_code\nb,Nook,Thai,1,2,05001\n",
              "business_id,user_id,stars,text,date\nb,u,4,Good,2024-03-09\n"}))
          .Records());
}

TEST(LayoutTest, AGuessStopsEvenAnImportThatSkipsBadRows) {
  for (const auto& [file, advice] : std::map<std::string, std::string>{
           {"business_id,text,Review Text\nb,Hi,Good\n", "text=\"Review Text\""},
           {R"({"business_id": "b", "text": "Good", "stars": 4, "rating": 5})", "stars=\"rating\""},
           {"business_id,name,rating,comment\nb,Nook,4,Good\n", "text=\"comment\""},
           {"id,name,address,city\n1,Al,1 Elm St,Ashby\n", "business_id=\"id\""},
           {"restaurant_id,customer_id,name,address\nb,u,Al,1 Elm St\n", "business_id="},
           {"id,restaurant_id,name,category,price\n1,b,Soup,Starters,4\n", "business_id=\"id\""}}) {
    TestUpload upload;
    upload.start.set_skip_bad_rows(true);
    EXPECT_THAT(upload.File("f", file).FinishAndRead(), Refused("--column " + advice)) << file;
  }
  const Imported read = Ok(Read({"business_id,name,rating,wifi\nb,Nook,4.5,no\n"}));
  EXPECT_THAT(read.summary.unread_columns().at(0).names(), ElementsAre("rating"));
  EXPECT_THAT(read.summary.attributes(), ElementsAre("wifi"));
}

TEST(LayoutTest, AnAverageIsNoticedWhenItIsTheOnlyRating) {
  std::string table = "business_id,stars,text\n";
  for (int i = 0; i < 8; ++i) table += i % 2 == 0 ? "a,4.5,Good\n" : "b,3.5,Bad\n";
  EXPECT_THAT(Read({table}), Refused("seem to be its average"));
  EXPECT_EQ(Ok(Read({table}, {{"stars", "stars"}})).reviews.size(), 8);
  EXPECT_EQ(Ok(Read({table + "a,1,Bad\n"})).reviews.size(), 9);
  EXPECT_THAT(Read({"business_id,categories,stars,text\nb,Thai,4.5,Good\nb,Thai,4.5,Bad\n"}),
              Refused("its average"));
}

TEST(LayoutTest, RowsAddUpTheirCategories) {
  const Imported read =
      Ok(Read({"placeID,name,cuisine\nb,Nook,Thai\nc,Hut,Soup\nb,Nook,Bar\nb,Nook,thai\n"}));
  EXPECT_THAT(read.businesses.at(0).categories(), ElementsAre("Thai", "Bar"));
  EXPECT_EQ(read.summary.duplicate_count(), 0);
}

TEST(LayoutTest, ADayFlaggedClosedHasNoHours) {
  for (const std::string file :
       {"business_id,day,opens,closes,is_closed\nb,Mon,9:00,17:00,t\nb,Tue,9:00,17:00,f\n",
        "business_id,day,open,close,is_open\nb,Mon,9:00,17:00,0\nb,Tue,9:00,17:00,1\n",
        "business_id,name,days,hours\nb,Nook,\"['Tue']\",9am-5pm\nb,Nook,Mon,Closed\n",
        R"({"business_id": "b", "hours": [{"day": "Mon", "open": "9:00", "close": "17:00", )"
        R"("closed": true}, {"dayOfWeek": ["https://schema.org/Tuesday"], "opens": "9:00", )"
        R"("closes": "17:00"}]})",
        "business_id,mon_open,mon_close,tue_open,tue_close,wed_open,wed_close,thu_open,thu_close,"
        "fri_open,fri_close,sat_open,sat_close,sun_open,sun_close\n"
        "b,Closed,Closed,9:00,17:00,closed,,,,,,,,,\n"}) {
    EXPECT_EQ(HoursIn({file}), "Tu 09:00-17:00") << file;
    EXPECT_FALSE(Ok(Read({file})).businesses.at(0).closed_for_good());
  }
  const std::string header = "business_id,days,hours\nb,Mon-Fri,closed\n";
  EXPECT_FALSE(Ok(Read({header})).businesses.at(0).never_open());
  EXPECT_TRUE(Ok(Read({header + "b,Sat;Sun,closed\n"})).businesses.at(0).never_open());
}

TEST(LayoutTest, ABadOptionalFieldCostsOnlyItself) {
  TestUpload upload;
  upload.start.set_skip_bad_rows(true);
  upload.File("f", "business_id,name,latitude,time_zone,hours\nb,Nook,91,Mars,soon\n")
      .File("f", "business_id,day,hours\nc,Mon,9:00-17:00\nc,Tue,soon\nc,Wed,9:00-17:00\n")
      .File("f", "review_id,business_id,stars,text,date\n1,b,Like,Good,soon\n2,b,Like,,\n");
  const Imported read = Ok(upload.FinishAndRead());
  EXPECT_THAT(read.Records(), ElementsAre(R"(business_id: "b" name: "Nook")", R"(business_id: "c")",
                                          R"(review_id: "1" business_id: "b" text: "Good")"));
  EXPECT_EQ(read.summary.bad_field_count(), 6);
  EXPECT_EQ(read.summary.bad_row_count(), 1);
}

TEST(LayoutTest, SomeDaysAreNotAWeek) {
  EXPECT_THAT(Read({"business_id,sunday\nb,9:00-17:00\n"}), Refused("no monday column"));
}

TEST(LayoutTest, AJoinedTableGivesBusinessesAndReviews) {
  const std::string table =
      "business_id,name,hours,text,stars\nb,Nook,24/7,Good,5\nb,Nook,24/7,Bad,1\nc,Hut,,,\n";
  const Imported read = Ok(Read({table}));
  EXPECT_EQ(read.businesses.size(), 2);
  EXPECT_EQ(read.reviews.size(), 2);
  EXPECT_EQ(read.summary.duplicate_count(), 0);
  EXPECT_EQ(HoursIn({table}), "24/7");
  EXPECT_THAT(Read({table + "b,Alice,24/7,Fine,3\n"}), Refused("line 5: the business \"b\""));
}

TEST(LayoutTest, AnEmptyCellNeverBeatsAnotherFilesValue) {
  const std::string shifts = "business_id,day,open,close\nb,Tuesday,11:00:00,23:59:59\n";
  const std::string businesses = "business_id,name,hours\nb,Nook,\n";
  EXPECT_EQ(HoursIn({shifts, businesses}), "Tu 11:00-24:00");
  EXPECT_EQ(HoursIn({businesses, shifts}), "Tu 11:00-24:00");
  EXPECT_EQ(Ok(Read({businesses, "business_id,name\nb,\n"})).businesses.at(0).name(), "Nook");
}

TEST(LayoutTest, LikesDoNotMakeAReviewATip) {
  EXPECT_EQ(Ok(Read({"id,business_id,user_id,date,text,likes\n1,b,u,,Good,3\n"})).reviews.size(),
            1);
  EXPECT_THAT(Read({"business_id,user_id,date,text,likes\nb,u,,Good,3\n"}),
              Refused("or Yelp's tips"));
}

TEST(LayoutTest, DaysMayHaveLongerNames) {
  for (const std::string hours :
       {R"("Mon-Fri 09:00-17:00")", R"("Monday-Sunday: 9:00-17:00; Sat,Sun closed")",
        R"({"Mon-Fri": "09:00-17:00"})"}) {
    EXPECT_EQ(HoursIn({R"({"business_id": "b", "hours": )" + hours + "}"}), "Mo-Fr 09:00-17:00");
  }
}

TEST(LayoutTest, QuotesAreTextInATsvThatDoesNotQuote) {
  for (const std::string first : {"\"Best\" place", "\"Best place"}) {
    const Imported read = Ok(Read({"business_id\ttext\na\t" + first + "\nb\tA pie of 12\"\n"}));
    EXPECT_EQ(read.reviews.at(0).text(), first);
    EXPECT_EQ(read.reviews.at(1).text(), "A pie of 12\"");
  }
  EXPECT_EQ(Ok(Read({"business_id\ttext\na\t\"Two\nlines\"\n"})).reviews.at(0).text(),
            "Two\nlines");
  EXPECT_THAT(Read({"business_id\ttext\na\t\"Cu"}), Refused("cut off"));
}

TEST(LayoutTest, WindowsMetadataIsPassedOver) {
  TestUpload upload;
  upload.File("a/desktop.ini", "[.ShellClassInfo]").File("Thumbs.db", "\xD0\xCF\x11\xE0");
  EXPECT_EQ(Ok(upload.FinishAndRead()).summary.passed_over_size(), 2);
}

}  // namespace
}  // namespace maitre
