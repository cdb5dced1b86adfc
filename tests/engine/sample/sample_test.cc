#include "engine/sample/sample.h"

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "absl/strings/match.h"
#include "engine/records/business.h"
#include "engine/records/sha256.h"
#include "engine/records/week.h"
#include "engine/sample/yelp_files.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

const Snapshot& Usual() {
  static const Snapshot snapshot = SampleSnapshot();
  return snapshot;
}

TEST(Sample, SizesThatAreLeftOutKeepTheirProportion) {
  EXPECT_EQ(Usual().reviews().size(), 25'000);
  EXPECT_EQ(std::ranges::count_if(Usual().businesses(), IsRestaurant), 600);
  EXPECT_EQ(SampleSnapshot({.restaurants = 6}).reviews().size(), 250);
  EXPECT_EQ(SampleSnapshot({.reviews = 1}).businesses().size(), 1);
}

TEST(Sample, NoShiftIsEmptyEvenAmongManyRestaurants) {
  int empty = 0;
  const auto count = [&](const v1::Business& business) {
    for (const v1::Interval& shift : business.hours()) {
      empty += shift.opens() == shift.closes() && shift.opens() != "00:00";
    }
  };
  GenerateSample({.restaurants = 20'000, .users = 1, .reviews = 1}, count, [](const Review&) {});
  EXPECT_EQ(empty, 0);
}

TEST(Sample, HasTheAwkwardCasesOfRealListings) {
  const auto some = [](auto test) { return std::ranges::any_of(Usual().businesses(), test); };
  EXPECT_TRUE(some([](const auto& business) { return business.hours().empty(); }));
  EXPECT_TRUE(some([](const auto& business) { return business.hours_size() > Week::kDays; }));
  EXPECT_TRUE(some([](const auto& business) { return business.closed_for_good(); }));
  EXPECT_TRUE(some([](const auto& business) { return business.business_id()[0] == '-'; }));
  EXPECT_TRUE(some([](const auto& business) { return !IsRestaurant(business); }));
}

TEST(Sample, HasRegularsAndALongTail) {
  std::map<absl::string_view, int> counts;
  for (const Review& review : Usual().reviews()) ++counts[review.user_id];
  EXPECT_GT(std::ranges::count_if(counts, [](auto user) { return user.second >= 20; }), 250);
  EXPECT_GT(std::ranges::count_if(counts, [](auto user) { return user.second <= 2; }), 4'000);
}

TEST(Sample, RemarksAgreeWithTheListedHours) {
  int remarks = 0;
  for (const Review& review : Usual().reviews()) {
    if (!absl::StrContains(review.text, "closed on Mondays")) continue;
    ++remarks;
    for (const auto& interval : Usual().businesses()[*Usual().Find(review.business_id)].hours()) {
      EXPECT_NE(interval.day(), v1::MONDAY);
    }
  }
  EXPECT_GT(remarks, 20);
}

TEST(Sample, EachKindOfEventSaysMoreOrLessAboutLiking) {
  const Snapshot sample = SampleSnapshot({.events_per_review = 4});
  EXPECT_EQ(sample.events().size(), 100'000);
  std::map<std::pair<absl::string_view, absl::string_view>, float> stars;
  for (const Review& review : sample.reviews())
    stars[{review.user_id, review.business_id}] = *review.stars;
  std::map<v1::Event::Kind, std::pair<double, int>> sums;
  for (const Event& event : sample.events()) {
    const auto rated = stars.find({event.user_id, event.business_id});
    if (rated == stars.end()) continue;
    sums[event.kind].first += rated->second;
    ++sums[event.kind].second;
  }
  const auto mean = [&](v1::Event::Kind kind) {
    return sums.at(kind).first / sums.at(kind).second;
  };
  EXPECT_LT(mean(v1::Event::DISMISSAL) + 1, mean(v1::Event::VIEW));
  EXPECT_LT(mean(v1::Event::VIEW) + 0.2, mean(v1::Event::CLICK));
  for (const auto kind : {v1::Event::SAVE, v1::Event::ORDER, v1::Event::BOOKING, v1::Event::VISIT})
    EXPECT_LT(mean(v1::Event::CLICK) + 0.1, mean(kind));
}

class SampleFiles : public testing::Test {
 protected:
  ~SampleFiles() override { std::filesystem::remove_all(folder_); }

  std::string Digest(const SampleOptions& options) {
    Ok(WriteSampleFiles(options, folder_));
    std::ostringstream bytes;
    bytes << std::ifstream(folder_ / "business.json").rdbuf()
          << std::ifstream(folder_ / "review.json").rdbuf();
    return Sha256::Hex(Sha256::Of(bytes.str())).substr(0, 16);
  }

  const std::filesystem::path folder_ = testing::TempDir() + "sample" + std::to_string(getpid());
};

TEST_F(SampleFiles, DependOnlyOnTheOptions) {
  EXPECT_EQ(Digest({.restaurants = 60}), "faa901ef8943a0bc");
  EXPECT_FALSE(std::filesystem::exists(folder_ / "event.json"));
  EXPECT_EQ(Digest({.restaurants = 60, .events_per_review = 2}), "faa901ef8943a0bc");
  EXPECT_GT(std::filesystem::file_size(folder_ / "event.json"), 0);
  EXPECT_NE(Digest({.seed = 2, .restaurants = 60}), Digest({.restaurants = 60}));
}

TEST_F(SampleFiles, NeverReplaceOtherData) {
  std::filesystem::create_directories(folder_);
  std::ofstream(folder_ / "review.json") << R"({"business_id":"mine"})";
  EXPECT_THAT(WriteSampleFiles({}, folder_), Fails(absl::StatusCode::kAlreadyExists, "review"));
}

}  // namespace
}  // namespace maitre
