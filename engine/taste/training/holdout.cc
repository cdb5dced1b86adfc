#include "engine/taste/training/holdout.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "maitre/hash.h"

namespace maitre {
namespace {

template <typename T>
using ByTier = std::array<T, kTierStarts.size()>;

// ---- At random ----

constexpr size_t kFolds = 5;
// The classifiers have about a dozen weights each, and gain nothing from more targets than this.
constexpr ByTier<size_t> kMostTargets = {4000, 5000, 20000};
// The features may not read the text of a target, so a tier takes at most one action in this many.
constexpr ByTier<size_t> kTargetOneIn = {16, 16, 4};
// But in a small dataset it may take this many, as the classifiers need them more.
constexpr size_t kAlwaysAllowed = 100;
// Keeps a few very heavy users from being all of the targets.
constexpr size_t kMaxTargetsPerUser = 50;

// ---- By time. These were chosen on Yelp's reviews, at validation cuts. ----

// Each cut hides kLaterShare of the dated actions that the previous cut left, up to kMostLater
// actions. It must leave at least kLeastEarlierShare of all actions.
constexpr double kLaterShare = 0.18;
constexpr double kMostLater = 500'000;
constexpr double kLeastEarlierShare = 0.15;
// The most targets for each tier of users in a cut, and for one user.
constexpr size_t kMostRated = 5000;
constexpr size_t kMostChosen = 2500;
constexpr size_t kMostChosenPerUser = 6;
// Users with no history teach only a few weights, so they get this share of a tier's targets.
constexpr double kNewcomersShare = 0.3;
// If the cuts hold fewer ratings than this, or fewer choices by users with a history, random folds
// are used for those.
constexpr size_t kFewestAtCuts = 300;

// As the weakest choice, this makes no event a choice.
constexpr uint32_t kNoEvents = MAITRE_DISMISSAL;

// Makes a target of an action. It may turn out to be neither rated nor chosen.
Target TargetOf(const Histories& histories, uint32_t user, uint32_t position, uint32_t weakest) {
  const Action& action = histories.actions[position];
  if (action.kind != MAITRE_REVIEW)
    return {user, position, false, IsChoiceEvent(action.kind, weakest)};
  const bool rated = histories.ReviewOf(user, action.restaurant) != Histories::kNoSingleReview;
  return {user, position, rated, rated && action.stars >= kLikeStars};
}

// Appends a user's targets among the actions that `wanted` picks, at most one for a restaurant.
void AddTargets(const Histories& histories, uint32_t user, uint32_t weakest, const auto& wanted,
                std::vector<Target>& targets) {
  const Histories::User& own = histories.users[user];
  uint32_t taken = UINT32_MAX;
  for (uint32_t i = own.first_action; i < own.first_action + own.action_count; ++i) {
    const Action& action = histories.actions[i];
    if (action.restaurant == taken || !wanted(action)) continue;
    const Target target = TargetOf(histories, user, i, weakest);
    if (!target.rated && !target.chosen) continue;
    targets.push_back(target);
    taken = action.restaurant;
  }
}

std::vector<Holdout> RandomFolds(const Histories& histories, uint32_t weakest, uint64_t seed) {
  // In the top tier the heaviest users come first. In the others the order is by chance.
  struct QueuedUser {
    uint32_t weight;
    uint32_t random;
    uint32_t user;
    auto operator<=>(const QueuedUser&) const = default;
  };
  const auto size_of = [&](uint32_t user) {
    const Histories::User& own = histories.users[user];
    return weakest == kNoEvents ? own.rating_count : own.action_count;
  };
  std::vector<QueuedUser> queue;
  size_t total = 0;
  for (uint32_t user = 0; user < histories.users.size(); ++user) {
    const uint32_t size = size_of(user);
    total += size;
    if (size == 0) continue;
    queue.push_back({size > kTierStarts.back() ? size : 0,
                     static_cast<uint32_t>(sdk::Combine(0, user) >> 32), user});
  }
  std::ranges::sort(queue, std::greater());

  ByTier<size_t> taken = {};
  std::vector<Holdout> folds(kFolds);
  std::vector<Target> own;
  for (const QueuedUser& queued : queue) {
    const size_t tier = TierOf(size_of(queued.user) - 1);
    if (taken[tier] >= std::clamp(total / kTargetOneIn[tier], kAlwaysAllowed, kMostTargets[tier]))
      continue;
    own.clear();
    AddTargets(
        histories, queued.user, weakest, [](const Action&) { return true; }, own);
    const size_t count = std::min(own.size(), kMaxTargetsPerUser);
    for (size_t pick = 0; pick < count; ++pick) {
      const Target& target = own[pick * own.size() / count];
      folds[sdk::Combine(seed, target.action) % kFolds].targets.push_back(target);
    }
    taken[tier] += count;
  }
  std::erase_if(folds, [](const Holdout& fold) { return fold.targets.empty(); });
  for (Holdout& fold : folds) std::ranges::sort(fold.targets, {}, &Target::action);
  return folds;
}

// The first hidden day of each cut, the latest first. There may be fewer than asked for. Only
// reviews and the events that are choices count, so a flood of weaker events moves no cut.
std::vector<uint32_t> CutDays(const Histories& histories, size_t cuts, uint32_t weakest) {
  std::vector<uint32_t> by_day(Calendar::kLastDay + 1);
  double total = 0;
  for (const Action& action : histories.actions) {
    if (action.kind != MAITRE_REVIEW && !IsChoiceEvent(action.kind, weakest)) continue;
    ++by_day[std::min(action.day, Calendar::kLastDay)];
    ++total;
  }
  std::vector<uint32_t> days;
  double dated = total - by_day[0];
  while (days.size() < cuts) {
    const std::optional<uint32_t> day =
        DayThatHides(std::min(kLaterShare, kMostLater / dated), by_day);
    if (!day) break;
    by_day.resize(*day);
    dated = std::accumulate(by_day.begin() + 1, by_day.end(), 0.0);
    if (by_day[0] + dated < kLeastEarlierShare * total) break;
    days.push_back(*day);
  }
  return days;
}

// Makes the cut whose targets lie from `day` until `end`. Adds to `personal` the number of its
// choices that are by users with a history.
Holdout CutAt(const Histories& histories, uint32_t day, uint32_t end, uint32_t weakest,
              uint64_t seed, size_t& personal) {
  // A restaurant with no action yet is in the catalogue only because of what happens later.
  std::vector<bool> known;
  for (const Action& action : histories.actions) {
    if (action.restaurant >= known.size()) known.resize(action.restaurant + 1);
    if (action.day < day && action.kind != MAITRE_DISMISSAL) known[action.restaurant] = true;
  }

  // Most users have no history, so they have a quota of their own, after the tiers'.
  struct Quota {
    double rated = 0;
    double chosen = 0;
  };
  std::array<Quota, kTierStarts.size() + 1> found;
  std::vector<uint8_t> quota_of(histories.users.size());
  Holdout cut = {.day = day};
  std::vector<Target> own;
  for (uint32_t user = 0; user < histories.users.size(); ++user) {
    const absl::Span<const Action> actions = histories.ActionsOf(user);
    const auto is_next = [&](const Action& action) {
      return day <= action.day && action.day < end && known[action.restaurant] &&
             !IsOffLists(actions, action.restaurant, day);
    };
    own.clear();
    AddTargets(histories, user, weakest, is_next, own);
    if (own.empty()) continue;
    const size_t size = std::ranges::count_if(actions, [&](auto& each) { return each.day < day; });
    quota_of[user] = size == 0 ? kTierStarts.size() : TierOf(size);
    std::ranges::sort(own, {}, [&](const Target& each) { return sdk::Combine(seed, each.action); });
    Quota taken;
    for (Target target : own) {
      taken.rated += target.rated = target.rated && taken.rated < kMaxTargetsPerUser;
      taken.chosen += target.chosen = target.chosen && taken.chosen < kMostChosenPerUser;
      cut.targets.push_back(target);
    }
    found[quota_of[user]].rated += taken.rated;
    found[quota_of[user]].chosen += taken.chosen;
    if (size > 0) personal += taken.chosen;
  }

  for (Target& target : cut.targets) {
    const double random = std::ldexp(sdk::Combine(seed + 1, target.user), -64);
    const Quota& all = found[quota_of[target.user]];
    const double share = quota_of[target.user] == kTierStarts.size() ? kNewcomersShare : 1;
    target.rated = target.rated && random * all.rated < share * kMostRated;
    target.chosen = target.chosen && random * all.chosen < share * kMostChosen;
  }
  std::erase_if(cut.targets, [](const Target& target) { return !target.rated && !target.chosen; });
  std::ranges::sort(cut.targets, {}, &Target::action);
  return cut;
}

size_t Count(const std::vector<Holdout>& holdouts, bool Target::*role) {
  size_t count = 0;
  for (const Holdout& each : holdouts) count += std::ranges::count(each.targets, true, role);
  return count;
}

}  // namespace

size_t TierOf(size_t history_size) {
  return std::ranges::upper_bound(kTierStarts, history_size) - kTierStarts.begin() - 1;
}

std::vector<bool> Holdout::Hidden(const Histories& histories) const {
  std::vector<bool> hidden(histories.actions.size());
  if (day != 0) {
    for (size_t i = 0; i < hidden.size(); ++i) hidden[i] = histories.actions[i].day >= day;
    return hidden;
  }
  // Of the user's actions at the target's restaurant, only those that lead up to the target stay
  // visible: a view before a click, or either of those or a save before an order.
  for (const Target& target : targets) {
    const Action& held = histories.actions[target.action];
    const absl::Span<const Action> own = histories.ActionsOf(target.user);
    for (const Action& action :
         std::ranges::equal_range(own, held.restaurant, {}, &Action::restaurant)) {
      hidden[&action - histories.actions.data()] =
          TakesOffLists(action.kind) || (!TakesOffLists(held.kind) && action.kind >= held.kind);
    }
  }
  return hidden;
}

std::vector<Holdout> HoldOutRatings(const Histories& histories, uint64_t seed) {
  return RandomFolds(histories, kNoEvents, seed);
}

std::vector<Holdout> HoldOutNext(const Histories& histories, size_t cuts, uint64_t seed) {
  std::vector<Holdout> holdouts;
  for (const uint32_t weakest : kWeakestChoices) {
    const std::vector<uint32_t> days = CutDays(histories, cuts, weakest);
    holdouts.clear();
    size_t personal = 0;
    for (size_t i = 0; i < days.size(); ++i) {
      Holdout cut =
          CutAt(histories, days[i], i == 0 ? UINT32_MAX : days[i - 1], weakest, seed, personal);
      if (!cut.targets.empty()) holdouts.push_back(std::move(cut));
    }
    if (personal < kFewestAtCuts) continue;
    if (Count(holdouts, &Target::rated) >= kFewestAtCuts) return holdouts;
    for (Holdout& fold : HoldOutRatings(histories, seed)) {
      for (Target& target : fold.targets) target.chosen = false;
      holdouts.push_back(std::move(fold));
    }
    return holdouts;
  }
  for (const uint32_t weakest : kWeakestChoices) {
    holdouts = RandomFolds(histories, weakest, seed);
    if (Count(holdouts, &Target::chosen) >= kFewestAtCuts) break;
  }
  return holdouts;
}

}  // namespace maitre
