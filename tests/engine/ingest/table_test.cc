#include <random>

#include "absl/strings/str_replace.h"
#include "tests/engine/ingest/test_upload.h"

namespace maitre {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

std::vector<std::string> RecordsOf(const std::string& text) { return Ok(ReadText(text)).Records(); }

TEST(TableTest, EachLayoutGivesTheSameRecord) {
  const std::vector<std::string> expected =
      RecordsOf(R"({"business_id": "-b", "stars": 4, "text": " A 12\" pie "})");
  for (const char* text : {
           "business_id,stars,text\n-b,4,\" A 12\"\" pie \"\n",
           "business_id;stars;text\r\n-b;4,0; A 12\" pie \r\n",
           "business_id\tstars\ttext\r-b\t4.0\t A 12\" pie ",
           "\uFEFF Business ID ,\"STARS\",Text\n'-b, 4 , A 12\" pie \n",
           "[Reviews], \"March\n\n,,\nbusiness_id,stars,text\n,,\n\n-b,4, A 12\" pie \n",
           "stars, \"business_id\", user_id, text\n4, \"-b\", NA, \" A 12\"\" pie \"\n",
           "sep=;\nuseful;text;stars;business_id;\n7; A 12\" pie ;4;-b\n",
           "business_id,user_id,date,review_id,stars,text\n-b,None,null,\\N,4, A 12\" pie ,\n",
           "business_id,stars,text\n\uFEFFbusiness_id,stars,text\n-b,4, A 12\" pie \n",
       }) {
    EXPECT_EQ(RecordsOf(text), expected) << text;
  }
}

TEST(TableTest, AnyQuotedTextComesBackUnchanged) {
  const std::vector<std::string> pieces = {"a",  " ", ",",  ";",  "\t",   "\"", "'",
                                           "\\", "=", "\r", "\n", "\r\n", "🍕",  "None"};
  std::mt19937 random(1);
  std::vector<std::string> texts(3000);
  std::string table = "business_id,text,stars\r\n";
  for (std::string& text : texts) {
    for (size_t left = random() % 30; left > 0; --left) text += pieces[random() % pieces.size()];
    table += "b,\"" + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + "\",3\r\n";
  }
  const Imported read = Ok(TestUpload().File("f", table, 13).FinishAndRead());
  ASSERT_EQ(read.reviews.size(), texts.size());
  for (size_t i = 0; i < texts.size(); ++i) EXPECT_EQ(read.reviews[i].text(), texts[i]);
  EXPECT_EQ(Ok(ReadText(std::string("business_id,text\nb,a\0", 21))).reviews.at(0).text(), "a�");
}

TEST(TableTest, ADamagedRowIsNamedByItsLine) {
  const auto read = [](const std::string& row) {
    return ReadText("business_id,stars,text\r\nb,4,\"Two\r\nlines\"\r\n" + row);
  };
  EXPECT_THAT(read("b,4"), Refused("line 4: the header has 3 cells, and this row 2"));
  EXPECT_THAT(read("b,4,Good, really\n"),
              Refused("line 4: the header has 3 cells, and this row 4"));
  EXPECT_THAT(read("b,4,\"Good\nand"), Refused("line 4: the record is cut off"));
  EXPECT_THAT(read("b,4,\"Good\" pie\n"), Refused("line 4: text follows the quote"));
  EXPECT_THAT(read("#NAME?,4,Good\n"), Refused("line 4: business_id is #NAME?"));
  EXPECT_THAT(read("1.23457E+17,4,Good\n"), Refused("as a spreadsheet rounds"));
  EXPECT_THAT(read(std::string(20'000, ',')), Refused("limit of 16384 columns"));
  EXPECT_THAT(ReadText("business_id,stars,Stars\n"), Refused("line 1: two columns give stars"));
}

TEST(TableTest, SkippingAnOpenQuoteKeepsTheRowsAfterIt) {
  TestUpload upload;
  upload.start.set_skip_bad_rows(true);
  upload.File("f", "business_id,text\na,\"Open\nb,Fine\nc,\"Fine\"\n#NAME?,x\nd,\"Cut\ne,Fine\n");
  const Imported read = Ok(upload.FinishAndRead());
  std::string ids;
  for (const v1::Review& review : read.reviews) ids += review.business_id();
  EXPECT_EQ(ids, "bce");
  EXPECT_THAT(read.summary.bad_rows(), ElementsAre(StartsWith("f: line 2"), StartsWith("f: line 5"),
                                                   StartsWith("f: line 6")));
}

TEST(TableTest, OtherPeoplesNamesCanBeMapped) {
  const auto read = [](const std::string& field, const std::string& name, const std::string& text) {
    TestUpload upload;
    (*upload.start.mutable_columns())["business_id"] = "spot_id";
    (*upload.start.mutable_columns())[field] = name;
    return upload.File("f", text).FinishAndRead();
  };
  const std::string table = "Spot ID,rating\nb,4\n";
  for (const std::string& text : {table, std::string(R"({"spot_id":"b","rating":4})")}) {
    EXPECT_EQ(Ok(read("stars", "rating", text)).Records(), RecordsOf("business_id,stars\nb,4"));
  }
  EXPECT_THAT(ReadText(table), Refused("--column business_id=NAME"));
  EXPECT_THAT(read("stars", "ratign", "spot_id,text\nb,x\n"), Refused("has the column \"ratign\""));
  EXPECT_THAT(read("rating", "stars", table), Refused("not one of the fields: business_id, "));
}

TEST(TableTest, AnAuditSheetIsRefusedEvenIfBadRowsAreSkipped) {
  TestUpload upload;
  upload.start.set_skip_bad_rows(true);
  upload.File("f", "business_id,name,suggested_hours,verdict\nb,Nook,24/7,\n");
  EXPECT_THAT(upload.FinishAndRead(), Refused("`maitre audit import`"));
}

TEST(TableTest, KagglesOtherTablesArePassedOver) {
  for (const auto& [table, kind] : std::vector<std::pair<std::string, std::string>>{
           {"user_id,name,review_count,yelping_since\nu,Al,3,2012-01-01\n", "user"},
           {"text,date,likes,business_id,user_id\nGo,2016-03-09,0,b,u\n", "tip"},
           {"business_id,weekday,hour,checkins\nb,Tue,0:00,12\n", "check-in"},
           {"business_id,BusinessAcceptsCreditCards,WiFi\nb,Na,Na\n", "attribute"},
           {"business_id,text\n", "empty"}}) {
    const Imported read = Ok(ReadText(table));
    EXPECT_EQ(read.summary.passed_over().at(0).kind(), kind);
    EXPECT_EQ(read.Records().size(), 0);
  }
}

}  // namespace
}  // namespace maitre
