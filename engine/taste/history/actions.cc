#include "engine/taste/history/actions.h"

#include <algorithm>
#include <cmath>

namespace maitre {
namespace {

using Shares = std::array<float, 3>;

// The share of its weight that an action of this age keeps in each of MaitreActivity.recent.
const Shares& SharesAt(uint32_t age) {
  constexpr Shares kFadingDays = {30, 120, 365};
  constexpr uint32_t kOldest = 2500;  // By then even the slowest share is a thousandth.
  static const auto table = [&] {
    std::array<Shares, kOldest + 1> shares = {};
    for (uint32_t days = 0; days <= kOldest; ++days) {
      for (size_t i = 0; i < kFadingDays.size(); ++i)
        shares[days][i] = std::exp(days / -kFadingDays[i]);
    }
    return shares;
  }();
  return table[std::min(age, kOldest)];
}

}  // namespace

bool IsOffLists(absl::Span<const Action> actions, uint32_t restaurant, uint32_t before_day) {
  return std::ranges::any_of(
      std::ranges::equal_range(actions, restaurant, {}, &Action::restaurant),
      [&](const Action& each) { return each.day < before_day && TakesOffLists(each.kind); });
}

void AppendMerged(const Action& action, std::vector<Action>& actions) {
  if (actions.empty() || actions.back().restaurant != action.restaurant ||
      actions.back().kind != action.kind) {
    return actions.push_back(action);
  }
  Action& last = actions.back();
  last.day = std::max(last.day, action.day);
  last.count = std::min<int>(last.count + action.count, UINT16_MAX);
}

float KindWeights::Of(const Action& action) const {
  return by_kind[action.kind] * (action.count > 1 ? 1 + std::log(1.0F * action.count) : 1);
}

void History::Add(uint32_t user, absl::Span<const Action> merged, const KindWeights& weights,
                  const Calendar& calendar) {
  for (const Action& action : merged) {
    if (action.stars > 0) ratings.push_back({user, action.restaurant, action.stars, action.day});
    actions.push_back({.user = user,
                       .restaurant = action.restaurant,
                       .kind = action.kind,
                       .age = calendar.AgeOf(action.day),
                       .weight = weights.Of(action),
                       .stars = action.stars});
  }
}

float History::Weight() const {
  float total = 0;
  for (const MaitreAction& action : actions) total += action.weight;
  return total;
}

void ActivitySum::Add(float weight, uint32_t age, float stars) {
  if (weight == 0) return;
  const Shares& shares = SharesAt(age);
  total_ += weight;
  for (size_t i = 0; i < shares.size(); ++i) recent_[i] += weight * shares[i];
  if (stars > 0) recent_ratings_ += shares.back();
  recent_stars_ += stars * shares.back();
  first_age_ = std::max(first_age_, age);
  last_age_ = std::min(last_age_, age);
}

MaitreActivity ActivitySum::Result(const Calendar& calendar) const {
  const auto narrow = [](double value) { return static_cast<float>(value); };
  return {.total = narrow(total_),
          .recent = {narrow(recent_[0]), narrow(recent_[1]), narrow(recent_[2])},
          .first_age = narrow(total_ > 0 ? first_age_ : calendar.oldest_age()),
          .last_age = narrow(total_ > 0 ? last_age_ : calendar.oldest_age()),
          .recent_ratings = narrow(recent_ratings_),
          .recent_stars = narrow(recent_stars_)};
}

}  // namespace maitre
