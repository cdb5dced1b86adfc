#include "engine/taste/test_split.h"

#include <algorithm>
#include <array>
#include <limits>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "absl/time/time.h"
#include "engine/evaluation/split.h"
#include "engine/hours/division.h"
#include "engine/taste/histories.h"

namespace maitre {
namespace {

constexpr uint32_t kHoldOutOneIn = 4;
constexpr int kDefaultMinUserReviews = 20;
constexpr std::array kLotAtDepth = {Lot::kTest, Lot::kValidation, Lot::kFold};

// In seconds since 1970. None unless the text is a date.
std::optional<int64_t> StartOf(const std::string& date) {
  absl::CivilDay day;
  if (!absl::ParseCivilTime(date, &day)) return std::nullopt;
  return absl::ToUnixSeconds(absl::FromCivil(day, absl::UTCTimeZone()));
}

int MinUserReviews(const v1::TasteProtocol& protocol) {
  return protocol.min_user_reviews() > 0 ? protocol.min_user_reviews() : kDefaultMinUserReviews;
}

// Says of each rating whether it is for training or for testing, or must be kept from both.
class Cut {
 public:
  Cut(const Snapshot& snapshot, const v1::TasteProtocol& protocol, int depth) : depth_(depth) {
    start_ = StartOf(protocol.test_since());
    for (int i = 0; start_ && i < depth; ++i) {
      std::vector<int64_t> earlier;
      for (const Review& review : snapshot.reviews()) {
        if (review.unix_seconds && !IsLate(review)) earlier.push_back(*review.unix_seconds);
      }
      end_ = *start_;
      if (earlier.empty()) break;
      const auto latest_part = earlier.end() - 1 - earlier.size() / kHoldOutOneIn;
      std::ranges::nth_element(earlier, latest_part);
      start_ = *latest_part;
    }
  }

  // Whether a split by time hides it, whoever wrote it.
  bool IsLate(const Review& review) const { return start_ && review.unix_seconds >= start_; }

  enum Use { kTrain, kTest, kNeither };

  // Of the only review of a restaurant by a user who has enough reviews to be tested.
  Use UseOf(const Review& review) const {
    if (start_) return !IsLate(review) ? kTrain : review.unix_seconds < end_ ? kTest : kNeither;
    const std::string key = absl::StrCat(review.user_id, "|", review.business_id);
    for (int i = 0; i <= depth_; ++i) {
      if (Draw(key, kLotAtDepth[i]) % kHoldOutOneIn == 0) return i == depth_ ? kTest : kNeither;
    }
    return kTrain;
  }

 private:
  int depth_;
  std::optional<int64_t> start_;
  int64_t end_ = std::numeric_limits<int64_t>::max();
};

// The users who may be tested, by id, each with a place to gather their ratings.
absl::flat_hash_map<absl::string_view, TestUser> Panel(std::vector<Histories::User> users,
                                                       const v1::TasteProtocol& protocol) {
  std::erase_if(users, [&](const Histories::User& user) {
    const int count = user.review_count;
    return user.id.empty() || count < MinUserReviews(protocol) ||
           (protocol.max_user_reviews() > 0 && count > protocol.max_user_reviews());
  });
  if (protocol.heaviest_users() > 0) KeepHeaviest(users, protocol.heaviest_users());
  absl::flat_hash_map<absl::string_view, TestUser> panel;
  for (const Histories::User& user : users) panel[user.id].id = user.id;
  return panel;
}

std::string DescribeSelection(const v1::TasteProtocol& protocol) {
  std::string text = absl::StrCat("with ", MinUserReviews(protocol));
  if (protocol.max_user_reviews() > 0) {
    absl::StrAppend(&text, " to ", protocol.max_user_reviews(), " reviews");
  } else {
    text += " or more reviews";
  }
  if (!protocol.test_since().empty()) text += " before the cut";
  if (protocol.min_restaurant_reviews() > 0) {
    absl::StrAppend(&text, ", of restaurants with ", protocol.min_restaurant_reviews(),
                    " or more ratings");
  }
  if (!protocol.city().empty()) absl::StrAppend(&text, ", in ", protocol.city());
  if (!protocol.since().empty()) absl::StrAppend(&text, ", since ", protocol.since());
  if (!protocol.before().empty()) absl::StrAppend(&text, ", before ", protocol.before());
  return text;
}

std::string DescribeCut(const v1::TasteProtocol& protocol, int depth) {
  if (protocol.test_since().empty()) return "chosen by a hash of their ids";
  return (depth == 0 ? "written since " : "the last written before ") + protocol.test_since();
}

}  // namespace

absl::Status CheckTasteProtocol(const v1::TasteProtocol& protocol) {
  std::optional<int64_t> last;
  for (const std::string& date : {protocol.since(), protocol.test_since(), protocol.before()}) {
    if (date.empty()) continue;
    const std::optional<int64_t> start = StartOf(date);
    if (!start) return absl::InvalidArgumentError("give a protocol's dates in the form 2016-07-01");
    if (start <= last)
      return absl::InvalidArgumentError("the dates must rise from since to test_since to before");
    last = start;
  }
  if (std::min({protocol.min_user_reviews(), protocol.max_user_reviews(), protocol.heaviest_users(),
                protocol.min_restaurant_reviews()}) < 0)
    return absl::InvalidArgumentError("a protocol's counts cannot be negative");
  if (protocol.max_user_reviews() > 0 && protocol.max_user_reviews() < MinUserReviews(protocol)) {
    return absl::InvalidArgumentError(
        absl::StrCat("max_user_reviews is below min_user_reviews, which is ",
                     MinUserReviews(protocol), "; lower that too"));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Snapshot>> SelectReviews(const Snapshot& snapshot,
                                                      const v1::TasteProtocol& protocol) {
  const std::optional<int64_t> since = StartOf(protocol.since());
  const std::optional<int64_t> before = StartOf(protocol.before());
  const bool dated = since || before || !protocol.test_since().empty();
  if (!dated && protocol.city().empty()) return std::optional<Snapshot>();
  Snapshot::Builder builder;
  for (const uint32_t position : RestaurantsIn(snapshot)) {
    const v1::Business& business = snapshot.businesses()[position];
    if (!protocol.city().empty() && !IsIn(business, protocol.city())) continue;
    builder.Add(business);
    for (const Review& review : snapshot.ReviewsOf(position)) {
      const std::optional<int64_t> time = review.unix_seconds;
      if (!dated || (time && time >= since && (!before || time < before))) builder.Add(review);
    }
  }
  Snapshot selected = std::move(builder).Build();
  if (!selected.reviews().empty()) return std::optional(std::move(selected));
  return absl::FailedPreconditionError(
      selected.businesses().empty()
          ? absl::StrCat("no restaurant is in \"", protocol.city(),
                         R"("; give a city with its state, as in "Las Vegas, NV")")
          : "no restaurant review has a \"date\" in that range");
}

absl::StatusOr<TestSplit> TestSplit::Of(const Snapshot& snapshot, const v1::TasteProtocol& protocol,
                                        int depth) {
  const std::vector<uint32_t> restaurants = RestaurantsIn(snapshot);
  const Cut cut(snapshot, protocol, depth);
  TestSplit split;
  for (const Review& review : snapshot.reviews()) split.hidden.push_back(cut.IsLate(review));
  auto panel = Panel(Histories::Of(snapshot, restaurants, split.hidden).users, protocol);

  // A pair is hidden whether or not its user is on the panel, so that a narrower panel is tested on
  // the same models.
  const Histories all = Histories::Of(snapshot, restaurants);
  std::vector<size_t> tested;
  for (size_t i = 0; i < all.ratings.size(); ++i) {
    const Histories::User& user = all.users[all.ratings[i].user];
    if (all.reviews[i] == Histories::kNoSingleReview || user.id.empty() ||
        std::cmp_less(user.review_count,
                      std::min(MinUserReviews(protocol), kDefaultMinUserReviews)))
      continue;
    const Cut::Use use = cut.UseOf(snapshot.reviews()[all.reviews[i]]);
    if (use != Cut::kTrain) split.hidden[all.reviews[i]] = true;
    if (use == Cut::kTest && panel.contains(user.id)) tested.push_back(i);
  }

  const Histories training = Histories::Of(snapshot, restaurants, split.hidden);
  std::vector<int> counts(restaurants.size());
  for (const MaitreRating& rating : training.ratings) {
    ++counts[rating.restaurant];
    const auto user = panel.find(training.users[rating.user].id);
    if (user != panel.end()) user->second.history.push_back(rating);
  }
  std::erase_if(tested, [&](size_t i) {
    return counts[all.ratings[i].restaurant] < protocol.min_restaurant_reviews();
  });
  for (const size_t i : tested) {
    const absl::string_view id = all.users[all.ratings[i].user].id;
    if (split.users.empty() || split.users.back().id != id)
      split.users.push_back(std::move(panel[id]));
    split.users.back().held.push_back(all.ratings[i]);
    split.users.back().held_reviews.push_back(all.reviews[i]);
  }
  if (tested.empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat("evaluating tastes takes held-out ratings by users ",
                     DescribeSelection(protocol), ", and the dataset has none"));
  }
  split.description = absl::StrCat(tested.size(), " ratings by ", split.users.size(), " users ",
                                   DescribeSelection(protocol), ", ", DescribeCut(protocol, depth));
  return split;
}

}  // namespace maitre
