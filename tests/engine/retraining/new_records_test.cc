#include "engine/retraining/new_records.h"

#include <random>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

namespace maitre {
namespace {

using ::testing::HasSubstr;
using ::testing::Optional;

constexpr int64_t kDay = 86400;
constexpr int kPerNight = 200;

// One restaurant's records, night after night.
class Nights {
 public:
  // It starts with 40 usual nights.
  explicit Nights(int seed = 1) : random_(seed) {
    for (int i = 0; i < 40; ++i) Add(0.65, 0.5);
  }

  // A night of reviews with such shares of likes and of regulars, and one stranger's views for
  // each.
  Nights& Add(double likes, double regulars, int views = 0) {
    ++day_;
    for (int i = 0; i < kPerNight; ++i) {
      const std::string key = absl::StrCat(day_, "-", i);
      rows_.push_back({key, Draw(regulars) ? absl::StrCat(random_() % 300) : key,
                       Draw(likes) ? 5.0F : 1.0F, day_, views});
    }
    return *this;
  }

  // With so many more reviews and events of a business that does not exist.
  Snapshot Until(int day, int unknown_reviews = 0, int unknown_events = 0) const {
    Snapshot::Builder builder;
    for (int i = 0; i < unknown_reviews; ++i) builder.Add(Review{absl::StrCat(i), "x", "u"});
    for (int i = 0; i < unknown_events; ++i)
      builder.Add(Event{absl::StrCat(i), "x", "u", v1::Event::VIEW});
    v1::Business business;
    business.set_business_id("b");
    builder.Add(business);
    for (const Row& row : rows_) {
      if (row.day > day) break;
      builder.Add(Review{row.key, "b", row.user, "", row.stars, row.day * kDay});
      for (int i = 0; i < row.views; ++i) {
        builder.Add(Event{absl::StrCat(row.key, "-", i), "b", "visitor " + row.key, v1::Event::VIEW,
                          row.day * kDay});
      }
    }
    return std::move(builder).Build();
  }

  // The first alarm that the last night raises.
  std::optional<std::string> Alarm() const {
    const Snapshot live = Until(day_ - 1);
    const Snapshot fresh = Until(day_);
    std::vector<bool> is_new;
    for (const Review& each : fresh.reviews()) is_new.push_back(each.unix_seconds == day_ * kDay);
    for (const Event& each : fresh.events()) is_new.push_back(each.unix_seconds == day_ * kDay);
    if (auto alarm = OddLikes(live, fresh, is_new)) return alarm;
    if (auto alarm = TooFewReturn(live, fresh, is_new, MAITRE_REVIEW)) return alarm;
    return TooFewReturn(live, fresh, is_new, MAITRE_VIEW);
  }

 private:
  struct Row {
    std::string key;
    std::string user;
    float stars;
    int day;
    int views;
  };

  bool Draw(double chance) { return std::bernoulli_distribution(chance)(random_); }

  std::mt19937 random_;
  std::vector<Row> rows_;
  int day_ = 0;
};

TEST(NewRecords, UsualNightsPass) {
  for (int seed = 0; seed < 30; ++seed)
    EXPECT_EQ(Nights(seed).Add(0.65, 0.5).Alarm(), std::nullopt);
}

TEST(NewRecords, RatingsOfOneClassAreCaught) {
  EXPECT_THAT(Nights().Add(0, 0.5).Alarm(), Optional(HasSubstr("as 0% of them are likes")));
  EXPECT_THAT(Nights().Add(1, 0.5).Alarm(), Optional(HasSubstr("as 100% of them are likes")));
}

TEST(NewRecords, StrangersGetBothCauses) {
  EXPECT_THAT(Nights().Add(0.65, 0).Alarm(),
              Optional(HasSubstr("user ids are damaged or many new people have arrived")));
}

TEST(NewRecords, ANightThatWasAcceptedBecomesUsual) {
  EXPECT_EQ(Nights().Add(0.65, 0).Add(0.65, 0).Alarm(), std::nullopt);
  EXPECT_EQ(Nights().Add(1, 0.5).Add(1, 0.5).Alarm(), std::nullopt);
}

TEST(NewRecords, AnonymousViewsPassOnTheFirstNightAndLater) {
  Nights nights;
  for (int i = 0; i < 3; ++i) EXPECT_EQ(nights.Add(0.65, 0.5, 8).Alarm(), std::nullopt);
}

TEST(NewRecords, UnknownBusinessesAreJudgedByTheirUsualShare) {
  const Nights nights;
  const Snapshot live = nights.Until(39);
  EXPECT_THAT(TooManyUnknownBusinesses(live, nights.Until(39, 200)),
              Optional(HasSubstr("200 of 200 new reviews are of unknown businesses")));
  EXPECT_THAT(TooManyUnknownBusinesses(live, nights.Until(40, 0, 200)),
              Optional(HasSubstr("new events")));
  EXPECT_EQ(TooManyUnknownBusinesses(live, nights.Until(40, 60)), std::nullopt);
  EXPECT_EQ(TooManyUnknownBusinesses(nights.Until(39, 39 * 600), nights.Until(40, 40 * 600)),
            std::nullopt);
}

}  // namespace
}  // namespace maitre
