#include <zstd.h>

#include <memory>
#include <random>

#include "engine/ingest/import_limits.h"
#include "tests/engine/ingest/test_upload.h"

namespace maitre {
namespace {

using testing::ElementsAre;

const std::string kBusiness = R"({"business_id": "b", "name": "Café"})";
const std::string kReview = R"({"business_id": "b", "text": "Très bon \ud83c\udf55"})";

// With a checksum, and as from a pipe, so that the frame asks for its whole window.
std::string Compress(const std::string& bytes, int window_log = 17) {
  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                   ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, window_log);
  std::string compressed(ZSTD_compressBound(bytes.size()), '\0');
  ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
  ZSTD_outBuffer output{compressed.data(), compressed.size(), 0};
  ZSTD_compressStream2(context.get(), &output, &input, ZSTD_e_continue);
  ZSTD_compressStream2(context.get(), &output, &input, ZSTD_e_end);
  return compressed.substr(0, output.pos);
}

TEST(UploadTest, AllowsByteOrderMarksCarriageReturnsAndBlankLines) {
  EXPECT_EQ(Ok(ReadText("\uFEFF" + kBusiness + "\r\n\r\n \t\n\uFEFF" + kReview)).Records(),
            Ok(ReadText(kBusiness + "\n" + kReview + "\n")).Records());
}

TEST(UploadTest, AnyChunkingAndFramingGivesTheSameRecords) {
  std::mt19937 random(1);
  std::string text = "\uFEFF" + kBusiness + "\r\n";
  for (int i = 0; i < 20; ++i) {
    // The last is longer than zstd's output buffer.
    const std::string filler(i == 19 ? 300'000 : random() % 300, 'a' + i);
    text += kReview + "\n\n" + R"({"business_id": "b", "stars": 3, "text": ")" + filler + "\"}\r\n";
  }
  const std::vector<std::string> expected = Ok(ReadText(text)).Records();
  ASSERT_EQ(expected.size(), 41);

  for (int round = 0; round < 30; ++round) {
    const size_t cut = random() % 5000;
    const std::string frames = Compress(text.substr(0, cut)) + Compress(text.substr(cut));
    EXPECT_EQ(Ok(TestUpload().File("f", frames, 1 + round).FinishAndRead()).Records(), expected);
    TestUpload plain;
    plain.File("f", text, 50 + random() % 1000);
    plain.messages.emplace(plain.messages.begin() + 1 + round)->set_chunk("");
    EXPECT_EQ(Ok(plain.FinishAndRead()).Records(), expected);
  }
}

TEST(UploadTest, ABadLineIsNamedWithItsFileAndCause) {
  const auto read = [](const std::string& line) { return ReadText(kBusiness + "\n\n" + line); };
  EXPECT_THAT(read(kReview.substr(0, 33)), Refused("f.json: line 3: the record is cut off"));
  EXPECT_THAT(read(R"({"business_id": b})"), Refused("line 3: the line is not one valid JSON"));
  EXPECT_THAT(read(R"({"stars": Infinity})"), Refused("Infinity in place of null"));
  EXPECT_THAT(read(R"({"user_id": 123456789012345678901})"), Refused("long ids in quotes"));
  EXPECT_THAT(read(kReview + kReview), Refused("line 3: the line is not one valid JSON"));
  EXPECT_THAT(read("{\"text\": \"caf\xE9\"}"), Refused("line 3: the text is not UTF-8"));
  EXPECT_THAT(read(R"({"business_id": "b", "mark": 4})"), Refused("line 3: the record is neither"));
  EXPECT_THAT(read("{\"a\": " + std::string(200, '[') + std::string(200, ']') + "}"),
              Refused("line 3: the JSON is nested deeper"));
  EXPECT_THAT(read(std::string(kMaxRecordBytes + 1, ' ')),
              Refused("line 3: longer than the limit"));
}

TEST(UploadTest, OtherFormatsAreRefusedByName) {
  EXPECT_THAT(ReadText("BZh91AY&SY"), Refused("f.json: bzip2 files are not read"));
  EXPECT_THAT(ReadText("<html>"), Refused("neither JSON nor a table"));
}

TEST(UploadTest, JsonMayBeAnArrayOrLaidOutOnSeveralLines) {
  const std::string tricky = R"({"business_id": "b", "text": "}\"{ ],\\"})";
  const std::vector<std::string> expected = Ok(ReadText(kBusiness + "\n" + tricky)).Records();
  // Long enough to arrive in pieces after the bytes that decide the format.
  const std::string gap(kMaxHeadBytes, ' ');
  for (const std::string& text : {"[" + kBusiness + "," + tricky + "]",
                                  "\uFEFF [\r\n" + kBusiness + gap + ",\n" + tricky + "\n]\n",
                                  "{\n" + kBusiness.substr(1) + "\n{\n" + tricky.substr(1)}) {
    EXPECT_EQ(Ok(TestUpload().File("f", text, 7).FinishAndRead()).Records(), expected);
  }
  EXPECT_THAT(ReadText("[" + kBusiness + ",\n" + tricky), Refused("line 2: the JSON is cut off"));
  EXPECT_THAT(ReadText("[" + kBusiness + ",\n\n{\"a"), Refused("line 3: the JSON is cut off"));
  EXPECT_THAT(ReadText("[" + kBusiness + ", 7]"), Refused("expected a JSON object"));
}

TEST(UploadTest, BadRowsAreCountedAndListedIfTheyAreSkipped) {
  TestUpload upload;
  upload.start.set_skip_bad_rows(true);
  std::string text = "junk\n" + kBusiness + "\n";
  for (int i = 0; i < 30; ++i)
    text += R"({"business_id": "b", "stars": 9})"
            "\n" +
            kReview + "\n";
  const Imported read = Ok(upload.File("f", text + "{\"bus").Record(v1::Review()).FinishAndRead());
  EXPECT_EQ(read.Records().size(), 31);
  EXPECT_EQ(read.summary.bad_row_count(), 33);
  EXPECT_EQ(read.summary.bad_rows_size(), 20);
  EXPECT_THAT(read.summary.bad_rows(1), testing::StartsWith("f: line 3: stars is 9"));
}

TEST(UploadTest, AnyEncodingCanBeNamed) {
  const auto read = [](const std::string& encoding, const std::string& bytes) {
    TestUpload upload;
    upload.start.set_encoding(encoding);
    return upload.File("f", bytes, 1).FinishAndRead();
  };
  const std::string latin = "business_id,name\nb,Caf\xE9\n";
  std::string wide = "\xFF\xFE";
  for (const char each : latin) wide += {each, '\0'};
  EXPECT_EQ(Ok(read("windows-1252", latin)).businesses.at(0).name(), "Café");
  EXPECT_EQ(Ok(read("utf-16", wide)).businesses.at(0).name(), "Café");
  EXPECT_THAT(read("", latin), Refused("line 2: the text is not UTF-8; name its encoding"));
  EXPECT_THAT(read("", wide), Refused("not UTF-8"));
  EXPECT_THAT(read("ascii", latin), Refused("line 2: the bytes do not decode"));
  EXPECT_THAT(read("utf-16", wide + "x"), Refused("line 3: the bytes do not decode"));
  EXPECT_THAT(read("klingon", latin), Refused("there is no encoding"));
}

TEST(UploadTest, PassesOverYelpsOtherRecordsAndFiles) {
  const std::string others =
      R"({"user_id": "u", "name": "Al", "review_count": 3, "friends": [], "average_stars": 4.1}
{"user_id": "u", "business_id": "b", "text": "Go", "date": "2016-03-09", "likes": 0}
{"user_id": "u", "business_id": "b", "text": "Go", "date": "2016-03-09", "compliment_count": 0}
{"business_id": "b", "checkin_info": {"9-5": 1}, "type": "checkin"}
{"business_id": "b", "time": ["Fri-0:2"], "type": "checkin"}
{"business_id": "b", "date": "2016-04-26 19:49:16, 2016-08-30 18:36:57"}
{"photo_id": "p", "business_id": "b", "caption": "", "label": "food"}
{"user_id": "u", "business_id": "b", "text": "Go", "date": "2016-03-09", "likes": 0, "stars": 5})";
  const Imported read = Ok(TestUpload()
                               .File("terms", "%PDF-1.4" + std::string(2000, '\xFF'), 100)
                               .File("._a", std::string("\0\5\x16\7", 4))
                               .File("e", "")
                               .File("a", others)
                               .FinishAndRead());
  std::vector<std::string> passed;
  for (const auto& each : read.summary.passed_over()) {
    passed.push_back(absl::StrCat(each.file(), " ", each.kind(), " ", each.record_count()));
  }
  EXPECT_THAT(passed, ElementsAre("terms PDF 0", "._a macOS metadata 0", "e empty 0",
                                  "a check-in 3", "a photo 1", "a tip 2", "a user 1"));
  EXPECT_EQ(read.Records().size(), 1);
  EXPECT_EQ(read.summary.files(0).size_bytes(), 2008);
}

TEST(UploadTest, ZstdThatIsCutOrDamagedAnywhereIsNeverMisread) {
  const std::string whole = Compress(kBusiness + "\n" + kReview + "\n");
  const std::vector<std::string> expected = Ok(ReadText(whole)).Records();
  for (size_t at = 4; at < whole.size(); ++at) {
    EXPECT_THAT(ReadText(whole.substr(0, at)), Refused("cut short")) << at;
    std::string damaged = whole;
    damaged[at] ^= 4;
    if (const auto read = ReadText(damaged); read.ok()) EXPECT_EQ(read->Records(), expected) << at;
  }
  EXPECT_THAT(ReadText(whole + "trailing bytes"), Refused("corrupt"));
}

TEST(UploadTest, ZstdHasLimitsOnWindowAndNesting) {
  EXPECT_EQ(Ok(ReadText(Compress(kBusiness, 27))).businesses.size(), 1);
  EXPECT_THAT(ReadText(Compress(kBusiness, 28)), Refused("window is over 128 MB"));
  std::string packed = kBusiness;
  for (int i = 0; i < kMaxContainerDepth; ++i) packed = Compress(packed);
  EXPECT_EQ(Ok(ReadText(packed)).businesses.size(), 1);
  EXPECT_THAT(ReadText(Compress(packed)), Refused("packed more than 6 times"));
}

TEST(UploadTest, AFileMayExpandOnlySoFar) {
  const std::string frame = Compress("%PDF-" + std::string(8 << 20, ' '));
  std::string frames;
  for (int i = 0; i < 40; ++i) frames += frame;
  EXPECT_THAT(ReadText(frames), Refused("expands to more than the limit of 200 times"));
}

TEST(UploadTest, NeedsAFinishThatMatchesWhatArrived) {
  const TestUpload upload = TestUpload().File("f", kBusiness);
  EXPECT_THAT(upload.Read(), Fails(absl::StatusCode::kAborted, "without `finish`"));

  TestUpload changed = upload;
  changed.messages.back().mutable_chunk()->at(17) = 'c';
  EXPECT_THAT(changed.FinishAndRead(), Fails(absl::StatusCode::kDataLoss, "f: 37 bytes arrived"));

  TestUpload unlisted = upload;
  unlisted.finish.Clear();
  EXPECT_THAT(unlisted.FinishAndRead(), Refused("lists 0 files, but 1 arrived"));

  TestUpload twice = upload;
  Ok(twice.FinishAndRead());
  EXPECT_THAT(twice.FinishAndRead(), Refused("must be the last message"));

  TestUpload unnamed = upload;
  unnamed.messages.erase(unnamed.messages.begin());
  EXPECT_THAT(unnamed.FinishAndRead(), Refused("`chunk` only after `file`"));
}

}  // namespace
}  // namespace maitre
