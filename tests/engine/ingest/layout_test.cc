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

TEST(LayoutTest, AChosenColumnNeverDisplacesTheRealOne) {
  const std::string businesses = "id,name\n2,Hut\n";
  for (const std::string reviews :
       {"id,business_id,text\n1,2,Good\n", R"({"id": 1, "business_id": 2, "text": "Good"})"}) {
    const Imported read = Ok(Read({businesses, reviews}, {{"business_id", "id"}}));
    EXPECT_EQ(read.businesses.at(0).business_id(), "2");
    EXPECT_EQ(read.reviews.at(0).business_id(), "2");
    EXPECT_THAT(Read({reviews}, {{"business_id", "id"}}), Refused("also has business_id"));
  }
  EXPECT_THAT(Read({businesses, "id,place_id,text\n1,2,Good\n"}, {{"business_id", "id"}}),
              Refused("rename \"place_id\""));
}

TEST(LayoutTest, AReviewersNameNeverBecomesTheBusinesss) {
  const std::string table = "business_id,name,stars,review_text\nb,Alice,5,Lovely\n";
  EXPECT_THAT(Read({table}), Refused("--column text=\"review_text\""));
  const Imported read = Ok(Read({table}, {{"text", "review_text"}}));
  EXPECT_THAT(read.businesses, IsEmpty());
  EXPECT_EQ(read.reviews.at(0).text(), "Lovely");
  EXPECT_THAT(read.summary.unread_columns().at(0).names(), ElementsAre("name"));
  EXPECT_THAT(Read({"business_id,name,stars,opinion\nb,Alice,5,Lovely\n"}), Refused("reviewer's"));
}

TEST(LayoutTest, UnmappedTextOrStarsStopEvenAnImportThatSkipsBadRows) {
  for (const auto& [file, advice] : std::map<std::string, std::string>{
           {"business_id,user_id,stars,Review Text\nb,u,5,Good\n", "text=\"Review Text\""},
           {"business_id,user_id,date,text,likes,rating\nb,u,,Good,2,5\n", "stars=\"rating\""},
           {R"({"business_id": "b", "text": "Good", "rating": 5})", "stars=\"rating\""}}) {
    TestUpload upload;
    upload.start.set_skip_bad_rows(true);
    EXPECT_THAT(upload.File("f", file).FinishAndRead(), Refused("--column " + advice));
  }
  const Imported read = Ok(Read({"business_id,name,rating,wifi\nb,Nook,4.5,no\n"}));
  EXPECT_THAT(read.summary.unread_columns().at(0).names(), ElementsAre("rating", "wifi"));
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
