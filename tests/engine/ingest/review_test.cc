#include "tests/engine/ingest/test_upload.h"

namespace maitre {
namespace {

using testing::ElementsAre;

constexpr int64_t kMarch9 = 1'457'481'600;  // 2016, at midnight UTC.
constexpr int64_t kDay = 86'400;

std::string Line(const std::string& fields) { return R"({"business_id": "b", )" + fields + "}\n"; }
v1::Review ReviewWith(const std::string& fields) {
  return Ok(ReadText(Line(fields))).reviews.at(0);
}
std::string Dated(const std::string& date) {
  return Line(R"("text": "x", "date": ")" + date + "\"");
}

TEST(ReviewTest, TextComesBackUnchanged) {
  EXPECT_EQ(ReviewWith(R"("text": " a\r\n\"b\"\t\\u0000 é \ud83c\udf55 ")").text(),
            " a\r\n\"b\"\t\\u0000 é 🍕 ");
  EXPECT_EQ(ReviewWith(R"("text": "None")").text(), "None");
}

TEST(ReviewTest, WhatPostgresCannotStoreBecomesAReplacementCharacter) {
  EXPECT_EQ(ReviewWith(R"("text": "\u0000a\ud83cb\uDF55\ud83c\ud83c\udf55\\\u0000\ud83c")").text(),
            "�a�b��🍕\\��");
}

TEST(ReviewTest, IdsMayBeNumbers) {
  const Imported read = Ok(ReadText(
      R"({"review_id": 18446744073709551615, "business_id": 7.0, "user_id": -3, "stars": 4})"));
  EXPECT_THAT(read.Records(), ElementsAre(R"(review_id: "18446744073709551615" business_id: "7" )"
                                          R"(user_id: "-3" stars: 4)"));
  EXPECT_THAT(ReadText(Line(R"("user_id": 1.2345678901234567e19, "stars": 4)")),
              Refused("rounds a long number"));
}

TEST(ReviewTest, PlaceholdersForIdsNeverMergeReviewsOrUsers) {
  const v1::Review review = ReviewWith(R"("review_id": "None", "user_id": "null", "stars": 4)");
  EXPECT_THAT(review.review_id(), testing::StartsWith("~"));
  EXPECT_EQ(review.user_id(), "");
  EXPECT_EQ(ReviewWith(R"("user_id": " u ", "stars": 4)").user_id(), "u");
}

TEST(ReviewTest, ReadsEachFormOfRating) {
  for (const std::string stars : {"4", "4.0", R"("4")", R"(" 4,0 ")"}) {
    EXPECT_EQ(ReviewWith(R"("stars": )" + stars).stars(), 4) << stars;
  }
  EXPECT_EQ(ReviewWith(R"("liked": true)").stars(), 5);
  EXPECT_EQ(ReviewWith(R"("liked": 0)").stars(), 1);
  EXPECT_EQ(ReviewWith(R"(" Stars": 2.5, "liked": true)").stars(), 2.5);
  EXPECT_FALSE(ReviewWith(R"("stars": null, "text": "x")").has_stars());
  const v1::Review unrated = ReviewWith(R"("text": "\" NaN", "stars": NaN)");
  EXPECT_FALSE(unrated.has_stars());
  EXPECT_EQ(unrated.text(), "\" NaN");
}

TEST(ReviewTest, ADeclaredScaleMapsOntoStars) {
  const auto read = [](float lowest, float highest, const std::string& rating) {
    TestUpload upload;
    upload.start.mutable_scale()->set_lowest(lowest);
    upload.start.mutable_scale()->set_highest(highest);
    return upload.File("f", Line(rating)).FinishAndRead();
  };
  EXPECT_EQ(Ok(read(0, 10, R"("stars": 0)")).reviews.at(0).stars(), 1);
  EXPECT_EQ(Ok(read(0, 10, R"("stars": 7.5)")).reviews.at(0).stars(), 4);
  EXPECT_EQ(Ok(read(0.1F, 0.9F, R"("stars": 0.9)")).reviews.at(0).stars(), 5);
  EXPECT_EQ(Ok(read(0, 10, R"("liked": true)")).reviews.at(0).stars(), 5);
  EXPECT_THAT(read(0, 10, R"("stars": 11)"), Refused("must be from 0 to 10"));
  EXPECT_THAT(read(5, 5, R"("stars": 5)"), Refused("a scale runs from"));
}

TEST(ReviewTest, RefusesBadValues) {
  for (const std::string stars : {"0", "5.5", "-1", R"("nan")"}) {
    EXPECT_THAT(ReadText(Line(R"("stars": )" + stars)), Refused("must be from 1 to 5"));
  }
  EXPECT_THAT(ReadText(Line(R"("stars": "good")")), Refused("stars must be a number"));
  EXPECT_THAT(ReadText(Line(R"("user_id": "u", "mark": 4)")), Refused("needs text, stars"));
  EXPECT_THAT(ReadText(R"({"spot": "b", "text": "x"})"), Refused("business_id is missing"));
  EXPECT_THAT(ReadText(Line(R"("user_id": "#NAME?", "stars": 4)")), Refused("spreadsheet"));
  EXPECT_THAT(ReadText(Line(R"("stars": 4, "review_id": ")" + std::string(257, 'x') + "\"")),
              Refused("256 bytes"));
  EXPECT_THAT(ReadText(Line(R"("text": ")" + std::string((1 << 20) + 1, 'x') + "\"")),
              Refused("text is longer"));
}

TEST(ReviewTest, RepeatsWithNoIdAllStayAndKeepTheirKeysInAnotherFile) {
  const std::string good = Line(R"("text": "Good.")");
  const Imported read = Ok(TestUpload()
                               .File("one", good + good + Line(R"("text": "Bad.")") + good)
                               .File("two", good)
                               .FinishAndRead());
  // Stored datasets depend on this exact key.
  const std::string key = "~Of9VGkV9LJGB7imjJ4-g";
  EXPECT_EQ(read.reviews.at(0).review_id(), key);
  EXPECT_EQ(read.reviews.at(1).review_id(), key + ".1");
  EXPECT_THAT(read.reviews.at(2).review_id(), testing::Not(testing::StartsWith(key)));
  EXPECT_EQ(read.reviews.at(3).review_id(), key + ".2");
  EXPECT_EQ(read.reviews.at(4).review_id(), key);
}

TEST(ReviewTest, ATypedReviewIsTheSameAsOneFromAFile) {
  v1::Review review;
  review.set_business_id("b");
  review.set_text(std::string("a\0", 2));
  review.set_stars(4);
  review.mutable_date()->set_seconds(kMarch9);
  EXPECT_EQ(Ok(TestUpload().Record(review).FinishAndRead()).Records(),
            Ok(ReadText(Line(R"("text": "a\u0000", "stars": 4, "date": "2016-03-09")"))).Records());

  TestUpload upload;
  upload.Record(review);
  review.set_stars(6);
  EXPECT_THAT(upload.Record(review).FinishAndRead(), Refused("records: review 2: stars is 6"));
}

TEST(DateTest, ReadsEachForm) {
  constexpr int64_t kAfternoon = kMarch9 + 14 * 3600 + 2 * 60 + 11;
  for (const auto& [text, seconds] : std::vector<std::pair<std::string, int64_t>>{
           {"2016-03-09", kMarch9},
           {"2016/3/9", kMarch9},
           {"20160309", kMarch9},
           {"9 Mar 2016", kMarch9},
           {"March 9, 2016", kMarch9},
           {"9 Mar 2016 14:02:11", kAfternoon},
           {"Mar 9, 2016 2:02:11 PM", kAfternoon},
           {"2016-03-09 14:02:11", kAfternoon},
           {"2016-03-09T14:02:11.250Z", kAfternoon},
           {"2016-03-09 14:02:11+00", kAfternoon},
           {"2016-03-09T07:02:11-07:00", kAfternoon},
           {"2016-03-09T19:32:11+0530", kAfternoon},
           {"1457532131", kAfternoon},
           {"1457532131250", kAfternoon},
           {"1457532131250000", kAfternoon},
           {"1457532131250000000", kAfternoon},
           {"3/19/2016 2:02:11 PM", kAfternoon + 10 * kDay},
           {"19.03.2016 12:00 am", kMarch9 + 10 * kDay},
           {"3/25/16", kMarch9 + 16 * kDay},
           {"9-Mar-16", kMarch9},
           {"3/3/2016", kMarch9 - 6 * kDay},
       }) {
    EXPECT_EQ(Ok(ReadText(Dated(text))).reviews.at(0).date().seconds(), seconds) << text;
  }
  EXPECT_EQ(ReviewWith(R"("stars": 1, "date": 1457532131250)").date().seconds(), kAfternoon);
  EXPECT_FALSE(Ok(ReadText(Dated(""))).reviews.at(0).has_date());
}

TEST(DateTest, RefusesWhatIsNoDate) {
  for (const char* text :
       {"2015-02-29", "2016-13-01", "2016-03-09 24:00", "2016", "42438", "3/9/016", "13/13/2016",
        "yesterday", "Z", "2016-03-09x", "145753213125000000000"}) {
    EXPECT_THAT(ReadText(Dated(text)), Refused("cannot be read")) << text;
  }
  EXPECT_THAT(ReadText(Dated("42438")), Refused("format its column as dates"));
  EXPECT_THAT(ReadText(Dated("16/03/09")), Refused("--date-order"));
  EXPECT_THAT(ReadText(Dated("0001-01-01")), Refused("1900 to 2199"));
}

TEST(DateTest, AFileHasOneOrderAndItIsNeverLeftToAGuess) {
  EXPECT_EQ(Ok(ReadText(Dated("3/9/2016") + Dated("3/25/2016"))).reviews[0].date().seconds(),
            kMarch9);
  EXPECT_EQ(Ok(ReadText(Dated("25/3/2016") + Dated("9/3/2016"))).reviews[1].date().seconds(),
            kMarch9);
  EXPECT_THAT(ReadText(Dated("3/25/2016") + Dated("25/3/2016")), Refused("line 2: the date"));
  const Imported late = Ok(ReadText(Dated("9/3/2016") + Dated("") + Dated("25/3/2016")));
  EXPECT_EQ(late.Records(),
            Ok(ReadText(Dated("2016-03-09") + Dated("") + Dated("2016-03-25"))).Records());
  EXPECT_THAT(ReadText(Dated("1/1/2016") + Dated("9/3/2016") + Dated("8/3/2016")),
              Refused("f.json: line 2: the date \"9/3/2016\" can be read with"));

  TestUpload upload;
  upload.start.set_date_order(v1::DAY_FIRST);
  EXPECT_EQ(Ok(upload.File("f", Dated("9/3/2016")).FinishAndRead()).reviews[0].date().seconds(),
            kMarch9);
}

}  // namespace
}  // namespace maitre
