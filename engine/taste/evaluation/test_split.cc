#include "engine/taste/evaluation/test_split.h"

#include <algorithm>
#include <array>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "absl/time/time.h"
#include "engine/evaluation/cities.h"
#include "engine/evaluation/split.h"
#include "engine/taste/evaluation/next_split.h"
#include "engine/taste/history/histories.h"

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

enum Use { kTrain, kTest, kNeither };

// Assigns a record to a part of a split at random. All of one user's records of one restaurant get
// the same part.
Use UseOf(const auto& record, int depth) {
  const std::string key = absl::StrCat(record.user_id, "|", record.business_id);
  for (int i = 0; i <= depth; ++i) {
    if (Draw(key, kLotAtDepth[i]) % kHoldOutOneIn == 0) return i == depth ? kTest : kNeither;
  }
  return kTrain;
}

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

std::string DescribeUsers(const v1::TasteProtocol& protocol) {
  if (protocol.max_user_reviews() == 0)
    return absl::StrCat("with ", MinUserReviews(protocol), " or more reviews");
  return absl::StrCat("with ", MinUserReviews(protocol), " to ", protocol.max_user_reviews(),
                      " reviews");
}

// The clauses for the protocol's other limits, each after a comma.
std::string DescribeLimits(const v1::TasteProtocol& protocol) {
  std::string text;
  if (protocol.min_restaurant_reviews() > 0) {
    absl::StrAppend(&text, ", of restaurants with ", protocol.min_restaurant_reviews(),
                    " or more ratings");
  }
  if (!protocol.city().empty()) absl::StrAppend(&text, ", in ", protocol.city());
  if (!protocol.since().empty()) absl::StrAppend(&text, ", since ", protocol.since());
  if (!protocol.before().empty()) absl::StrAppend(&text, ", before ", protocol.before());
  return text;
}

// The events that led up to a hidden review would give it away, so they are hidden with it.
void HideEventsOfHiddenReviews(const Snapshot& snapshot, std::vector<bool>& hidden) {
  absl::flat_hash_set<std::pair<absl::string_view, absl::string_view>> pairs;
  for (size_t i = 0; i < hidden.size(); ++i) {
    if (hidden[i]) pairs.emplace(snapshot.reviews()[i].user_id, snapshot.reviews()[i].business_id);
  }
  for (const Event& event : snapshot.events())
    hidden.push_back(pairs.contains({event.user_id, event.business_id}));
}

TestSplit SplitRatings(const Snapshot& snapshot, const v1::TasteProtocol& protocol, int depth) {
  const std::vector<uint32_t> restaurants = RestaurantsIn(snapshot);
  const Histories all = Histories::Of(snapshot, restaurants);
  auto panel = Panel(all.users, protocol);
  TestSplit split = {.hidden = std::vector<bool>(snapshot.reviews().size())};

  // A pair is hidden whether or not its user is on the panel, so that a narrower panel is tested on
  // the same models.
  std::vector<size_t> tested;
  for (size_t i = 0; i < all.ratings.size(); ++i) {
    const Histories::User& user = all.users[all.ratings[i].user];
    if (all.reviews[i] == Histories::kNoSingleReview || user.id.empty() ||
        std::cmp_less(user.review_count,
                      std::min(MinUserReviews(protocol), kDefaultMinUserReviews)))
      continue;
    const Use use = UseOf(snapshot.reviews()[all.reviews[i]], depth);
    if (use != kTrain) split.hidden[all.reviews[i]] = true;
    if (use == kTest && panel.contains(user.id)) tested.push_back(i);
  }
  HideEventsOfHiddenReviews(snapshot, split.hidden);

  const Histories training = Histories::Of(snapshot, restaurants, split.hidden);
  std::vector<int> counts(restaurants.size());
  for (const MaitreRating& rating : training.ratings) ++counts[rating.restaurant];
  for (uint32_t number = 0; number < training.users.size(); ++number) {
    const auto user = panel.find(training.users[number].id);
    const absl::Span<const Action> history = training.ActionsOf(number);
    if (user != panel.end()) user->second.history.assign(history.begin(), history.end());
  }
  for (const size_t i : tested) {
    if (counts[all.ratings[i].restaurant] < protocol.min_restaurant_reviews()) continue;
    const absl::string_view id = all.users[all.ratings[i].user].id;
    if (split.users.empty() || split.users.back().id != id)
      split.users.push_back(std::move(panel[id]));
    split.users.back().held.push_back(all.ratings[i]);
    split.users.back().held_reviews.push_back(all.reviews[i]);
  }
  ChooseLikes(split.users);
  split.description = absl::StrCat(split.RatingCount(), " ratings by ", split.users.size(),
                                   " users ", DescribeUsers(protocol), DescribeLimits(protocol),
                                   ", chosen by a hash of their ids and hidden from training");
  return split;
}

TestSplit SplitEvents(const Snapshot& snapshot, const v1::TasteProtocol& protocol, int depth) {
  std::vector<bool> hidden;
  std::vector<bool> tested(snapshot.reviews().size());
  for (const Review& review : snapshot.reviews()) hidden.push_back(UseOf(review, depth) != kTrain);
  for (const Event& event : snapshot.events()) {
    const Use use = UseOf(event, depth);
    hidden.push_back(use != kTrain);
    tested.push_back(use == kTest);
  }
  TestSplit split = SplitOnNext(snapshot, protocol, std::move(hidden), tested);
  split.description = absl::StrCat(
      "events chosen by a hash of their ids and hidden from training: ", split.description,
      DescribeLimits(protocol));
  return split;
}

absl::StatusOr<TestSplit> SplitAtRandom(const Snapshot& snapshot, const v1::TasteProtocol& protocol,
                                        int depth) {
  // Whether to split ratings or events is decided at depth 0, so that all depths agree.
  const bool has_ratings =
      snapshot.events().empty() || !SplitRatings(snapshot, protocol, 0).users.empty();
  TestSplit split = (has_ratings ? SplitRatings : SplitEvents)(snapshot, protocol, depth);
  if (!split.users.empty()) return split;
  return absl::FailedPreconditionError(
      absl::StrCat("evaluating tastes takes held-out ratings by users ", DescribeUsers(protocol),
                   DescribeLimits(protocol), ", and the dataset has none"));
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
                protocol.min_restaurant_reviews(), protocol.test_days()}) < 0)
    return absl::InvalidArgumentError("a protocol's counts cannot be negative");
  if (protocol.test_days() > 0 && protocol.test_since().empty())
    return absl::InvalidArgumentError("test_days counts from test_since; give that too");
  const bool by_time = !protocol.at_random() || !protocol.test_since().empty();
  const int least = protocol.min_user_reviews() == 0 && by_time ? kDefaultEarlierReviews
                                                                : MinUserReviews(protocol);
  if (protocol.max_user_reviews() > 0 && protocol.max_user_reviews() < least) {
    return absl::InvalidArgumentError(absl::StrCat(
        "max_user_reviews is below min_user_reviews, which is ", least, "; lower that too"));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Snapshot>> SelectReviews(const Snapshot& snapshot,
                                                      const v1::TasteProtocol& protocol) {
  const std::optional<int64_t> since = StartOf(protocol.since());
  const std::optional<int64_t> before = StartOf(protocol.before());
  const bool dated = since || before;
  if (!dated && protocol.city().empty()) return std::optional<Snapshot>();
  Snapshot::Builder builder;
  for (const uint32_t position : RestaurantsIn(snapshot)) {
    const v1::Business& business = snapshot.businesses()[position];
    if (!protocol.city().empty() && !IsIn(business, protocol.city())) continue;
    builder.AddBusinessOf(snapshot, position);
    const auto add = [&](const auto& record) {
      const std::optional<int64_t> time = record.unix_seconds;
      if (!dated || (time && time >= since && (!before || time < before))) builder.Add(record);
    };
    std::ranges::for_each(snapshot.ReviewsOf(position), add);
    std::ranges::for_each(snapshot.EventsOf(position), add);
  }
  Snapshot selected = std::move(builder).Build();
  if (!selected.reviews().empty() || !selected.events().empty())
    return std::optional(std::move(selected));
  return absl::FailedPreconditionError(
      selected.businesses().empty()
          ? absl::StrCat("no restaurant is in \"", protocol.city(),
                         R"("; give a city with its state, as in "Las Vegas, NV")")
          : "no review or event of a restaurant has a \"date\" in that range");
}

void ChooseLikes(std::vector<TestUser>& users) {
  constexpr size_t kMost = 5000;
  for (size_t i = 0; i < users.size(); ++i) {
    if (i * kMost % users.size() >= kMost) continue;
    for (const MaitreRating& rating : users[i].held) {
      if (Likes(rating)) users[i].chosen.push_back(rating.restaurant);
    }
  }
}

size_t TestSplit::RatingCount() const {
  size_t count = 0;
  for (const TestUser& user : users) count += user.held.size();
  return count;
}

size_t TestSplit::ListCount() const {
  return std::ranges::count_if(users, [](const TestUser& user) { return !user.chosen.empty(); });
}

absl::StatusOr<TestSplit> TestSplit::Of(const Snapshot& snapshot, const v1::TasteProtocol& protocol,
                                        int depth) {
  std::optional<uint32_t> cut_day;
  if (const std::optional<int64_t> start = StartOf(protocol.test_since())) cut_day = DayOf(start);
  if (protocol.at_random() && !cut_day) return SplitAtRandom(snapshot, protocol, depth);
  absl::StatusOr<TestSplit> by_time = SplitByTime(snapshot, protocol, cut_day, depth);
  if (by_time.ok()) by_time->description += DescribeLimits(protocol);
  if (!absl::IsOutOfRange(by_time.status())) return by_time;
  const absl::string_view why = by_time.status().message();
  absl::StatusOr<TestSplit> split = SplitAtRandom(snapshot, protocol, depth);
  if (!split.ok())
    return absl::FailedPreconditionError(
        absl::StrCat(why, "; at random, ", split.status().message()));
  absl::StrAppend(&split->description, ". The split is at random because ", why);
  return split;
}

}  // namespace maitre
