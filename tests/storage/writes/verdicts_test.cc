#include "base/status.h"
#include "engine/records/hours_text/read_hours.h"
#include "engine/records/osm_hours.h"
#include "server/writes/small_writes.h"
#include "storage/datasets/datasets.h"
#include "storage/writes/import.h"
#include "storage/writes/write_queue.h"
#include "tests/status_matchers.h"
#include "tests/storage/database_fixture.h"

namespace maitre::storage {
namespace {

using testing::HasSubstr;

constexpr char kOld[] = "Mo 08:00-12:00";
constexpr char kListed[] = "Mo 09:00-17:00";
constexpr char kTrue[] = "Mo-Fr 11:30-02:00";
constexpr char kNews[] = "Tu 10:00-20:00";

v1::HoursCheck Check(v1::Verdict verdict, const std::string& hours = "",
                     const std::string& id = "b") {
  v1::HoursCheck check;
  check.set_business_id(id);
  check.set_verdict(verdict);
  check.set_opening_hours(hours);
  return check;
}

// The dataset "d" has the business "b", which has listed kOld and now lists kListed.
class VerdictsTest : public DatabaseTest {
 protected:
  VerdictsTest() {
    ImportHours(kOld);
    ImportHours(kListed);
  }

  int ImportHours(const std::string& hours, const std::string& name = "Bistro") {
    v1::Business business;
    business.set_business_id("b");
    business.set_name(name);
    if (!hours.empty()) *business.mutable_hours() = Ok(ReadHours(hours)).intervals;
    const auto read = [&](RecordSink& sink) -> absl::StatusOr<v1::ImportSummary> {
      RETURN_IF_ERROR(sink.Add(business));
      return v1::ImportSummary();
    };
    return Ok(Import(database_, "d", read)).revision();
  }

  absl::StatusOr<v1::ImportSummary> Record(const std::vector<v1::HoursCheck>& checks,
                                           const std::string& dataset = "d") {
    v1::RecordVerdictsRequest request;
    request.set_dataset(dataset);
    request.mutable_checks()->Assign(checks.begin(), checks.end());
    ASSIGN_OR_RETURN(SmallWrite write, SmallWriteFor(request));
    write.dataset = dataset;
    return WriteQueue(database_, 1).Write(write);
  }

  v1::Business Stored() {
    return Ok(LoadListings(database_, Ok(GetDataset(database_, "d")).newest())).businesses()[0];
  }
  std::string Hours() { return FormatOsmHours(Stored().hours()); }
};

TEST_F(VerdictsTest, CorrectedHoursOutlastStaleExportsButNotNews) {
  EXPECT_EQ(Ok(Record({Check(v1::CORRECTED, kTrue)})).revision(), 3);
  EXPECT_EQ(Ok(Record({Check(v1::CORRECTED, kTrue)})).businesses_written(), 0);
  for (const char* stale : {kListed, kOld, kTrue, ""}) EXPECT_EQ(ImportHours(stale), 3) << stale;

  ImportHours(kListed, "Renamed");
  EXPECT_EQ(Stored().name(), "Renamed");
  EXPECT_EQ(Hours(), kTrue);
  EXPECT_EQ(Stored().verdict(), v1::CORRECTED);

  ImportHours(kNews);
  EXPECT_EQ(Hours(), kNews);
  EXPECT_EQ(Stored().verdict(), v1::VERDICT_UNSPECIFIED);
}

TEST_F(VerdictsTest, WithoutAVerdictOldHoursDoReplaceNewOnes) {
  ImportHours(kOld);
  EXPECT_EQ(Hours(), kOld);
}

TEST_F(VerdictsTest, AClosedBusinessStaysClosedUntilAnotherVerdict) {
  Ok(Record({Check(v1::CLOSED_FOR_GOOD)}));
  ImportHours(kListed);
  EXPECT_TRUE(Stored().closed_for_good());
  ImportHours(kNews);
  EXPECT_TRUE(Stored().closed_for_good());
  EXPECT_EQ(Hours(), kNews);
  ImportHours(kListed);
  EXPECT_EQ(Stored().verdict(), v1::CLOSED_FOR_GOOD);
  Ok(Record({Check(v1::CONFIRMED, "tue 10:00-20:00")}));
  EXPECT_FALSE(Stored().closed_for_good());
  EXPECT_EQ(Stored().name(), "Bistro");
}

TEST_F(VerdictsTest, ABadCheckIsNamedAndNothingIsStored) {
  const auto error = [&](const std::vector<v1::HoursCheck>& checks) {
    return std::string(Record(checks).status().message());
  };
  const v1::HoursCheck good = Check(v1::ACCEPTED, kTrue);
  EXPECT_THAT(error({good, Check(v1::CONFIRMED, "", "B")}), HasSubstr("checks[1]: the dataset"));
  EXPECT_THAT(error({good, good}), HasSubstr("checks[1]: this business has an earlier"));
  EXPECT_THAT(error({Check(v1::CONFIRMED, kOld)}), HasSubstr("now lists other hours"));
  EXPECT_THAT(error({Check(v1::CORRECTED, "noon")}), HasSubstr("cannot be read"));
  EXPECT_THAT(error({Check(v1::CORRECTED, "off")}), HasSubstr("never open"));
  EXPECT_THAT(error({Check(v1::VERDICT_UNSPECIFIED)}), HasSubstr("verdict must be"));
  EXPECT_EQ(Hours(), kListed);

  EXPECT_TRUE(absl::IsNotFound(Record({good}, "other").status()));
  EXPECT_TRUE(absl::IsNotFound(GetDataset(database_, "other").status()));
}

}  // namespace
}  // namespace maitre::storage
