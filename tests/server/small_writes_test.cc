#include "server/writes/small_writes.h"

#include <string>
#include <vector>

#include "tests/status_matchers.h"

namespace maitre {
namespace {

using testing::ElementsAre;

constexpr int64_t kNow = 1'700'000'000;

// What a write makes of the stored records.
struct Made : RecordSink {
  Made(const auto& request, const storage::StoredRecords& stored) {
    Ok(Ok(SmallWriteFor(request)).make_records(stored, *this));
  }

  absl::Status AddBusiness(const v1::Business& business, FieldSet) override {
    businesses.push_back(business);
    return absl::OkStatus();
  }
  absl::Status AddReview(const Review& review, FieldSet) override {
    review_dates.push_back(review.unix_seconds.value_or(0));
    return absl::OkStatus();
  }
  absl::Status AddEvent(const Event& event, FieldSet) override {
    event_keys.emplace_back(event.key);
    return absl::OkStatus();
  }

  std::vector<v1::Business> businesses;
  std::vector<int64_t> review_dates;
  std::vector<std::string> event_keys;
};

TEST(SmallWritesTest, AnUndatedReviewComesAfterItsAuthorsLastOne) {
  v1::AddReviewsRequest request;
  for (const char* user : {"returning", "new"}) {
    v1::Review& review = *request.add_reviews();
    review.set_business_id("b");
    review.set_user_id(user);
    review.set_stars(5);
  }
  storage::StoredRecords stored = {.now = kNow};
  stored.latest_reviews[{"b", "returning"}]["earlier"] = kNow + 3;
  EXPECT_THAT(Made(request, stored).review_dates, ElementsAre(kNow + 4, kNow));
}

TEST(SmallWritesTest, EqualUndatedEventsStayApart) {
  v1::AddEventsRequest request;
  v1::Event event;
  event.set_business_id("b");
  event.set_user_id("u");
  event.set_kind(v1::Event::Kind_MAX);
  *request.add_events() = event;
  *request.add_events() = event;
  const Made made(request, {.now = kNow});
  ASSERT_EQ(made.event_keys.size(), 2);
  EXPECT_NE(made.event_keys[0], made.event_keys[1]);
}

TEST(SmallWritesTest, AnUpdateChangesOnlyTheFieldsThatItNames) {
  storage::StoredRecords stored = {.now = kNow};
  stored.businesses["b"].set_business_id("b");
  stored.businesses["b"].set_name("Bistro");
  v1::UpdateBusinessRequest request;
  request.mutable_business()->set_business_id("b");
  request.mutable_business()->set_name("Ignored");
  request.mutable_business()->set_city("Lyon");
  EXPECT_THAT(SmallWriteFor(request), Fails(absl::StatusCode::kInvalidArgument, "update_mask"));

  request.mutable_update_mask()->add_paths("city");
  const Made made(request, stored);
  ASSERT_EQ(made.businesses.size(), 1);
  EXPECT_EQ(made.businesses[0].name(), "Bistro");
  EXPECT_EQ(made.businesses[0].city(), "Lyon");
}

}  // namespace
}  // namespace maitre
