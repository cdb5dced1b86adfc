#include "engine/taste/evaluation/next_split.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/civil_time.h"
#include "base/status.h"
#include "engine/records/sha256.h"
#include "engine/taste/history/histories.h"

namespace maitre {
namespace {

// Each list costs a pass over the catalogue, so at most this many users get one. That measures
// recall to within about .013.
constexpr size_t kMostLists = 3000;
constexpr uint32_t kDefaultTestDays = 188;
constexpr uint32_t kNoEnd = UINT32_MAX;

// Weaker kinds of event count as choices while there are fewer choices than this.
constexpr size_t kFewestChoices = 100;
// Weaker kinds help to place the cut only if reviews and stronger kinds are fewer than this. The
// cut tests a fifth of the records.
constexpr size_t kFewestToPlaceCut = 5 * kFewestChoices;

// The last half year is enough of a test if kPlentyOfLists users get a list in it. Any cut needs
// kFewestLists.
constexpr size_t kPlentyOfLists = 1000;
constexpr size_t kFewestLists = 30;

// A tested review or event. Its user is a number in the training part's histories.
struct Later {
  uint32_t user;
  uint32_t restaurant;
  uint32_t position;
  uint32_t kind;
  float stars;

  bool IsChoice(uint32_t weakest) const {
    return kind == MAITRE_REVIEW ? stars >= kLikeStars : IsChoiceEvent(kind, weakest);
  }
};

uint32_t HistorySize(const Histories& histories, uint32_t user) {
  uint32_t size = histories.users[user].review_count;
  std::optional<uint32_t> last;
  // A restaurant's review comes before its events, and its dismissals after all the others.
  for (const Action& action : histories.ActionsOf(user)) {
    size += action.restaurant != last && action.kind != MAITRE_REVIEW &&
            action.kind != MAITRE_DISMISSAL;
    last = action.restaurant;
  }
  return size;
}

// Returns the tested records whose user is known, and whose restaurant is `eligible` and still on
// that user's lists. They are sorted by user and restaurant.
std::vector<Later> LaterRecords(const Snapshot& snapshot, absl::Span<const uint32_t> restaurants,
                                const Histories& earlier, const std::vector<bool>& eligible,
                                const std::vector<bool>& tested) {
  absl::flat_hash_map<absl::string_view, uint32_t> numbers;
  for (uint32_t user = 0; user < earlier.users.size(); ++user) {
    if (!earlier.users[user].id.empty()) numbers[earlier.users[user].id] = user;
  }
  std::vector<Later> records;
  for (uint32_t restaurant = 0; restaurant < restaurants.size(); ++restaurant) {
    if (!eligible[restaurant]) continue;
    const auto add = [&](absl::string_view id, uint32_t position, uint32_t kind, float stars) {
      const auto user = tested[position] ? numbers.find(id) : numbers.end();
      if (user == numbers.end()) return;
      if (!IsOffLists(earlier.ActionsOf(user->second), restaurant))
        records.push_back({user->second, restaurant, position, kind, stars});
    };
    for (const Review& review : snapshot.ReviewsOf(restaurants[restaurant])) {
      if (review.stars)
        add(review.user_id, &review - snapshot.reviews().data(), MAITRE_REVIEW, *review.stars);
    }
    for (const Event& event : snapshot.EventsOf(restaurants[restaurant])) {
      add(event.user_id, snapshot.reviews().size() + (&event - snapshot.events().data()),
          event.kind, 0);
    }
  }
  std::ranges::stable_sort(records, {}, &Later::user);
  return records;
}

uint32_t WeakestChoice(absl::Span<const Later> records) {
  for (const uint32_t weakest : kWeakestChoices) {
    const auto is_choice = [&](const Later& each) { return each.IsChoice(weakest); };
    if (std::cmp_greater_equal(std::ranges::count_if(records, is_choice), kFewestChoices))
      return weakest;
  }
  return MAITRE_VIEW;
}

TestUser UserOf(const Histories& earlier, absl::Span<const Later> own, uint32_t weakest) {
  const uint32_t number = own.front().user;
  const absl::Span<const Action> history = earlier.ActionsOf(number);
  TestUser user = {.id = earlier.users[number].id,
                   .history = {history.begin(), history.end()},
                   .history_size = HistorySize(earlier, number)};
  for (const Later& record : own) {
    if (record.kind == MAITRE_REVIEW) {
      user.held.push_back({number, record.restaurant, record.stars});
      user.held_reviews.push_back(record.position);
    }
    // Reviews come first. A visit that ended in a dislike is no place to have recommended.
    const bool reviewed = !user.held.empty() && user.held.back().restaurant == record.restaurant;
    if (record.IsChoice(weakest) && (record.kind == MAITRE_REVIEW || !reviewed) &&
        (user.chosen.empty() || user.chosen.back() != record.restaurant)) {
      user.chosen.push_back(record.restaurant);
    }
  }
  return user;
}

void LimitLists(std::vector<TestUser>& users) {
  std::vector<std::pair<Sha256::Digest, TestUser*>> choosers;
  for (TestUser& user : users) {
    if (!user.chosen.empty()) choosers.emplace_back(Sha256::Of(user.id), &user);
  }
  std::ranges::sort(choosers);
  for (size_t i = kMostLists; i < choosers.size(); ++i) choosers[i].second->chosen.clear();
  std::erase_if(users,
                [](const TestUser& user) { return user.held.empty() && user.chosen.empty(); });
}

int MinHistory(const v1::TasteProtocol& protocol) {
  return protocol.min_user_reviews() > 0 ? protocol.min_user_reviews() : kDefaultEarlierReviews;
}

std::string DescribeUsers(const v1::TasteProtocol& protocol, bool has_events) {
  const std::string count =
      protocol.max_user_reviews() > 0
          ? absl::StrCat(MinHistory(protocol), " to ", protocol.max_user_reviews())
          : absl::StrCat(MinHistory(protocol), " or more");
  return absl::StrCat(count, has_events ? " restaurants in their history" : " earlier reviews");
}

std::string DescribeCounts(const TestSplit& split, const std::string& choices) {
  size_t chosen = 0;
  for (const TestUser& user : split.users) chosen += user.chosen.size();
  return absl::StrCat("lists on ", chosen, " ", choices, " by ", split.ListCount(), " users",
                      split.RatingCount() > 0
                          ? absl::StrCat(", and chances on ", split.RatingCount(), " ratings")
                          : "");
}

// Such as "likes, clicks and orders".
std::string NameChoices(absl::Span<const Later> records, uint32_t weakest) {
  constexpr const char* kNames[] = {"likes",  "views",    "clicks", "saves",
                                    "orders", "bookings", "visits"};
  std::vector<std::string> names;
  for (uint32_t kind = MAITRE_REVIEW; kind < MAITRE_DISMISSAL; ++kind) {
    const auto counts = [&](const Later& each) {
      return each.kind == kind && each.IsChoice(weakest);
    };
    if (std::ranges::any_of(records, counts)) names.emplace_back(kNames[kind]);
  }
  if (names.size() < 2) return names.empty() ? kNames[MAITRE_REVIEW] : names.front();
  return absl::StrCat(absl::StrJoin(names.begin(), names.end() - 1, ", "), " and ", names.back());
}

std::string DateOf(uint32_t day) { return absl::FormatCivilTime(absl::CivilDay(1970) + day); }

// The dates of a dataset, and the splits at them.
class Timeline {
 public:
  Timeline(const Snapshot& snapshot, const v1::TasteProtocol& protocol)
      : snapshot_(snapshot), protocol_(protocol), days_(DaysOf(snapshot)) {}

  // FAILED_PRECONDITION if the dates alone show that a cut leaves nothing to learn from or test on.
  absl::Status CheckCut(uint32_t cut, int depth) const {
    const auto refuse = [&](const auto&... why) {
      return absl::FailedPreconditionError(
          absl::StrCat("cannot test from ", DateOf(cut), ", as ", why...));
    };
    std::vector<uint32_t> dates = days_;
    std::erase(dates, 0);
    if (dates.empty())
      return refuse("no record has a date; name no day, and the split is at random");
    const auto [first, last] = std::ranges::minmax(dates);
    if (cut <= first)
      return refuse("no record comes before it to learn from; the first date is ", DateOf(first));
    // Validation tests on the days before the cut.
    if (cut > last && depth == 0) return refuse("the last date in the data is ", DateOf(last));
    return absl::OkStatus();
  }

  // A split by time leaves undated records out, so it would not speak for a model that learns
  // mostly from those.
  bool IsMostlyDated() const {
    const auto is_mostly_dated = [](absl::Span<const uint32_t> days) {
      return 2 * static_cast<size_t>(std::ranges::count(days, 0)) <= days.size();
    };
    return is_mostly_dated(days_) &&
           is_mostly_dated(absl::MakeSpan(days_).first(snapshot_.reviews().size()));
  }

  // Hides all from `cut` on, and tests until `end`.
  TestSplit At(uint32_t cut, uint32_t end) const {
    std::vector<bool> hidden;
    std::vector<bool> tested;
    uint32_t last = cut;
    for (const uint32_t day : days_) {
      hidden.push_back(day == 0 || day >= cut);
      tested.push_back(cut <= day && day < end);
      if (tested.back()) last = std::max(last, day);
    }
    TestSplit split = SplitOnNext(snapshot_, protocol_, std::move(hidden), tested);
    split.cut_day = cut;
    split.test_days = (end == kNoEnd ? last + 1 : end) - cut;
    const size_t undated = std::ranges::count(days_, 0);
    split.description = absl::StrCat(
        "what people did from ", DateOf(cut), " to ", DateOf(last),
        ", after training on what came before: ", split.description,
        undated > 0 ? absl::StrCat(". The ", undated, " records with no date were left out") : "");
    return split;
  }

  // Chooses a cut before `end`. It counts only reviews and strong events if those are enough, since
  // one day of clicks may outnumber years of them.
  std::optional<TestSplit> Choose(uint32_t end) const {
    size_t tried = 0;
    for (const uint32_t weakest : kWeakestChoices) {
      std::vector<uint32_t> counts(Calendar::kLastDay + 1);
      size_t total = 0;
      const size_t reviews = snapshot_.reviews().size();
      for (size_t i = 0; i < days_.size(); ++i) {
        if (days_[i] == 0 || days_[i] >= end) continue;
        if (i >= reviews && !IsChoiceEvent(snapshot_.events()[i - reviews].kind, weakest)) continue;
        ++counts[std::min(days_[i], Calendar::kLastDay)];
        ++total;
      }
      if (total == tried || (total < kFewestToPlaceCut && weakest != MAITRE_VIEW)) continue;
      tried = total;
      if (std::optional<TestSplit> split = ChooseBy(counts, end)) return split;
    }
    return std::nullopt;
  }

 private:
  // Cuts off the last half year, if that is under a fifth of the counted records and tests plenty
  // of users. Otherwise it cuts off the last fifth of the records, or failing that the last half.
  std::optional<TestSplit> ChooseBy(const std::vector<uint32_t>& counts, uint32_t end) const {
    const std::optional<uint32_t> fifth = DayThatHides(0.2, counts);
    if (!fifth) return std::nullopt;
    // A few dates may be wrong, and far in the future.
    const uint32_t newest = *DayThatHides(0.001, counts);
    uint32_t half_year = newest - std::min(newest, kDefaultTestDays) + 1;
    while (counts[half_year] == 0) ++half_year;
    for (const auto& [cut, needed] :
         {std::pair(std::max(half_year, *fifth), kPlentyOfLists), std::pair(*fifth, kFewestLists),
          std::pair(*DayThatHides(0.5, counts), kFewestLists)}) {
      if (needed == kPlentyOfLists && cut == *fifth) continue;
      TestSplit split = At(cut, end);
      if (split.ListCount() >= std::min(needed, MostUsers())) return split;
    }
    return std::nullopt;
  }

  // If the protocol tests only the heaviest users, a cut needs lists for just half of them, because
  // not all of them choose something.
  size_t MostUsers() const {
    return protocol_.heaviest_users() > 0 ? (protocol_.heaviest_users() + 1) / 2 : SIZE_MAX;
  }

  const Snapshot& snapshot_;
  const v1::TasteProtocol& protocol_;
  std::vector<uint32_t> days_;
};

}  // namespace

v1::TasteProtocol ProtocolForAllUsers() {
  v1::TasteProtocol protocol;
  protocol.set_min_user_reviews(1);
  return protocol;
}

std::vector<uint32_t> DaysOf(const Snapshot& snapshot) {
  std::vector<uint32_t> days;
  for (const Review& review : snapshot.reviews()) days.push_back(DayOf(review.unix_seconds));
  for (const Event& event : snapshot.events()) days.push_back(DayOf(event.unix_seconds));
  return days;
}

TestSplit SplitOnNext(const Snapshot& snapshot, const v1::TasteProtocol& protocol,
                      std::vector<bool> hidden, const std::vector<bool>& tested) {
  const std::vector<uint32_t> restaurants = RestaurantsIn(snapshot);
  const Histories earlier = Histories::Of(snapshot, restaurants, hidden);
  TestSplit split = {.hidden = std::move(hidden)};

  std::vector<int> ratings(restaurants.size());
  for (const MaitreRating& rating : earlier.ratings) ++ratings[rating.restaurant];
  std::vector<bool> eligible(restaurants.size());
  for (const Action& action : earlier.actions) {
    if (action.kind != MAITRE_DISMISSAL) eligible[action.restaurant] = true;
  }
  for (uint32_t i = 0; i < eligible.size(); ++i) {
    if (!eligible[i]) split.unknown.push_back(i);
    if (ratings[i] < protocol.min_restaurant_reviews()) eligible[i] = false;
  }

  const std::vector<Later> records = LaterRecords(snapshot, restaurants, earlier, eligible, tested);
  const uint32_t weakest = WeakestChoice(records);
  const bool wants_light = protocol.min_user_reviews() == 0 && protocol.heaviest_users() == 0;
  for (absl::Span<const Later> rest = records; !rest.empty();) {
    const size_t count =
        std::ranges::upper_bound(rest, rest.front().user, {}, &Later::user) - rest.begin();
    TestUser user = UserOf(earlier, rest.first(count), weakest);
    rest.remove_prefix(count);
    const int size = user.history_size;
    if (protocol.max_user_reviews() > 0 && size > protocol.max_user_reviews()) continue;
    if (size >= MinHistory(protocol)) {
      split.users.push_back(std::move(user));
    } else if (size > 0 && wants_light) {
      split.light_users.push_back(std::move(user));
    }
  }
  if (protocol.heaviest_users() > 0) {
    std::ranges::sort(split.users, [](const TestUser& a, const TestUser& b) {
      return std::tie(b.history_size, a.id) < std::tie(a.history_size, b.id);
    });
    split.users.resize(std::min<size_t>(split.users.size(), protocol.heaviest_users()));
  }
  LimitLists(split.users);
  LimitLists(split.light_users);
  split.description = absl::StrCat(
      DescribeCounts(split, NameChoices(records, weakest)), ". The users have ",
      DescribeUsers(protocol, !snapshot.events().empty()), ", and the restaurants are new to them");
  return split;
}

absl::StatusOr<TestSplit> SplitByTime(const Snapshot& snapshot, const v1::TasteProtocol& protocol,
                                      std::optional<uint32_t> cut_day, int depth) {
  const Timeline timeline(snapshot, protocol);
  const uint32_t days = protocol.test_days() > 0 ? protocol.test_days() : kDefaultTestDays;
  if (cut_day) RETURN_IF_ERROR(timeline.CheckCut(*cut_day, depth));
  std::optional<TestSplit> split;
  if (!cut_day) {
    if (!timeline.IsMostlyDated()) return absl::OutOfRangeError("too few records have dates");
    split = timeline.Choose(kNoEnd);
    if (!split) return absl::OutOfRangeError("no cut by time leaves enough users to test");
  } else if (depth == 0) {
    split = timeline.At(*cut_day, *cut_day + days);
  }
  for (int i = 0; i < depth; ++i) {
    const uint32_t end = split ? split->cut_day : *cut_day;
    split = cut_day && end > days ? std::optional(timeline.At(end - days, end)) : std::nullopt;
    if (!split || split->users.empty()) split = timeline.Choose(end);
    if (!split) {
      return absl::FailedPreconditionError(
          absl::StrCat("validating or tuning takes an earlier cut, and none before ", DateOf(end),
                       " leaves enough users to test; cut later, or split at random"));
    }
  }
  if (!split->users.empty()) return *std::move(split);
  return absl::FailedPreconditionError(absl::StrCat(
      "evaluating tastes takes users with ", DescribeUsers(protocol, !snapshot.events().empty()),
      " who went somewhere new in the ", days, " days from ", DateOf(split->cut_day),
      ", and the dataset has none"));
}

}  // namespace maitre
